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

#include "renderer/import/context.h"

namespace offstage::import {

struct PlyType {
  std::string_view name;
  std::string_view alias;
  std::size_t size;
  bool whole;  // It holds whole numbers.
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
  PlyFile(Context& context, std::string_view bytes);

  const std::vector<PlyElement>& elements() const { return elements_; }

  // Null after the element's last row. Elements must be read in the file's order, and a row lasts until the next is
  // read. Rows that follow all those that the header counts are read too, where it is clear whose they are.
  const PlyRow* next_row(const PlyElement& element);

 private:
  // How a text file's rows lie on its lines, going by the numbers of both.
  enum class Lines : uint8_t { kFewer, kOneForEach, kMore };

  void read_header(std::string_view header);
  bool has_uncounted_row(const PlyElement& element);
  double next(const PlyType& type, const PlyElement& element);
  void end_row(const PlyElement& element);
  std::size_t line_number() const;

  Context& context_;
  std::string_view bytes_;
  std::string_view format_;
  std::vector<PlyElement> elements_;
  std::string_view rest_;
  std::string_view line_;  // What is left of the current one.
  Lines lines_ = Lines::kOneForEach;
  bool warned_of_surplus_ = false;
  uint64_t rows_read_ = 0;  // Of the current element.
  PlyRow row_;
};

}  // namespace offstage::import
