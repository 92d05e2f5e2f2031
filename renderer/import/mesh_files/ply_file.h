// The PLY container: elements, each with rows of numbers and lists.
// Assimp 5.2 is no use here, as it silently misreads valid files: a binary one whose first byte happens to be a line
// feed, one with an element that it does not know, and a text one with a blank line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

namespace offstage::import {

struct PlyType {
  std::string_view name;
  std::string_view alias;
  std::size_t size;
  double full;  // The value of a colour channel at its brightest.
  double (*load)(const char* bytes);
};

struct PlyProperty {
  std::string_view name;
  const PlyType* type = nullptr;
  const PlyType* length_type = nullptr;  // For a list.
};

struct PlyElement {
  std::string_view name;
  uint64_t count = 0;  // No more than the file has bytes.
  std::vector<PlyProperty> properties;

  // The property that has any of these names, in any letter case.
  std::optional<std::size_t> find(std::initializer_list<std::string_view> names, bool list = false) const;
};

// For each property, its list or its one number.
using PlyRow = std::vector<std::vector<double>>;

class PlyFile {
 public:
  explicit PlyFile(std::string_view bytes);

  const std::vector<PlyElement>& elements() const { return elements_; }

  // Rows must be read in the file's order. Each lasts until the next is read.
  const PlyRow& next_row(const PlyElement& element);

 private:
  double next(const PlyType& type, const PlyElement& element);

  std::string_view format_;
  std::vector<PlyElement> elements_;
  std::string_view rest_;
  PlyRow row_;
};

}  // namespace offstage::import
