// Checked reading of JSON. Every error names the value and its path, such as "meshes[2].primitives[0].mode".
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.h"

namespace offstage::import {

// A place in a JsonDocument, which may hold nothing: null counts as nothing, and a member of nothing is nothing.
// Methods that take no fallback fail on nothing, and all of them fail on a value of the wrong type.
class Json {
 public:
  explicit operator bool() const { return value_ != nullptr; }

  Json operator[](std::string_view key) const;
  Json extension(std::string_view name) const { return (*this)["extensions"][name]; }
  std::vector<std::pair<std::string_view, Json>> members() const;

  // Nothing is an empty array.
  std::size_t size() const;
  Json at(std::size_t index) const;
  std::vector<Json> items() const;

  bool is_number() const;
  bool flag(bool fallback) const;
  std::string_view text() const;
  std::string text_if_any() const;  // For a name that nothing depends on.
  std::string_view text(std::string_view fallback) const { return *this ? text() : fallback; }
  double number() const;  // Within a float's range.
  double number(double fallback) const { return *this ? number() : fallback; }
  uint64_t whole() const;  // Below 2^48, so that sums, and products with a stride, cannot overflow.
  uint64_t whole(uint64_t fallback) const { return *this ? whole() : fallback; }
  // An array of exactly that many numbers. Nothing leaves them as they are.
  void read(std::span<double> numbers) const;
  void read(std::span<float> numbers) const;

  // An index into `array`, and the element there.
  uint32_t index_into(const Json& array) const;
  std::optional<uint32_t> optional_index_into(const Json& array) const;
  Json element_of(const Json& array) const { return array.at(index_into(array)); }

  // Searches the document, so it is for messages only.
  std::string path() const;
  // Throws "PATH is VALUE, but PROBLEM".
  [[noreturn]] void fail(std::string_view problem, Reason reason = Reason::kInvalidAsset) const;

 private:
  friend class JsonDocument;
  Json(const nlohmann::json* root, const nlohmann::json* value) : root_(root), value_(value) {}

  const nlohmann::json* root_;
  const nlohmann::json* value_;
  // For nothing: the last object on the way to it, and the member that it lacks.
  const nlohmann::json* owner_ = nullptr;
  std::string missing_key_;
};

class JsonDocument {
 public:
  explicit JsonDocument(std::string_view text);
  Json root() const { return {root_.get(), root_.get()}; }

 private:
  std::shared_ptr<const nlohmann::json> root_;
};

// A file's text made fit for a message: in quotes, escaped, cut short if long, and valid UTF-8.
std::string quote(std::string_view text);

// With U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

}  // namespace offstage::import
