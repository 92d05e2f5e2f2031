#include "renderer/import/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

namespace offstage::import {
namespace {

using Value = nlohmann::json;

// glTF nests far less deeply than this, though its "extras" may nest without end.
constexpr int kSearchDepth = 16;

std::optional<std::string> find_path(const Value& from, const Value* wanted, int depth) {
  if (&from == wanted) return "";
  if (depth == kSearchDepth || !from.is_structured()) return std::nullopt;
  std::size_t index = 0;
  for (auto child = from.begin(); child != from.end(); ++child, ++index) {
    if (const auto rest = find_path(*child, wanted, depth + 1)) {
      return from.is_array() ? fmt::format("[{}]{}", index, *rest) : fmt::format(".{}{}", child.key(), *rest);
    }
  }
  return std::nullopt;
}

std::string describe(const Value* value) {
  if (value == nullptr) return "missing";
  if (value->is_object()) return "an object";
  if (value->is_array()) return fmt::format("an array of {}", value->size());
  if (value->is_string()) return quote(value->get_ref<const std::string&>());
  return value->dump();
}

std::string escape(std::string_view text) { return Value(text).dump(-1, ' ', false, Value::error_handler_t::replace); }

}  // namespace

Json Json::operator[](std::string_view key) const {
  if (!*this) return *this;
  if (!value_->is_object()) fail("it must be an object");
  const auto found = value_->find(key);
  if (found != value_->end() && !found->is_null()) return {root_, &*found};
  Json nothing(root_, nullptr);
  nothing.owner_ = value_;
  nothing.missing_key_ = key;
  return nothing;
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  if (!*this || !value_->is_object()) fail("it must be an object");
  std::vector<std::pair<std::string_view, Json>> members;
  for (const auto& [key, value] : value_->get_ref<const Value::object_t&>()) {
    members.emplace_back(key, Json(root_, &value));
  }
  return members;
}

std::size_t Json::size() const {
  if (!*this) return 0;
  if (!value_->is_array()) fail("it must be an array");
  return value_->size();
}

Json Json::at(std::size_t index) const {
  if (index >= size()) fail(fmt::format("element {} is needed", index));
  return {root_, &(*value_)[index]};
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  items.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) items.push_back(at(i));
  return items;
}

bool Json::is_number() const { return *this && value_->is_number(); }

bool Json::flag(bool fallback) const {
  if (!*this) return fallback;
  if (!value_->is_boolean()) fail("it must be true or false");
  return value_->get<bool>();
}

std::string Json::text_if_any() const { return *this && value_->is_string() ? std::string(text()) : ""; }

std::string_view Json::text() const {
  if (!*this || !value_->is_string()) fail("it must be a string");
  return value_->get_ref<const std::string&>();
}

double Json::number() const {
  if (!*this || !value_->is_number()) fail("it must be a number");
  const auto number = value_->get<double>();
  // Exporters write the largest float, rounded up in its last digit, for "no limit".
  constexpr double kLargest = std::numeric_limits<float>::max();
  if (std::abs(number) > kLargest * 1.001) fail("it must fit a 32-bit float");
  return std::clamp(number, -kLargest, kLargest);
}

uint64_t Json::whole() const {
  const double number = *this && value_->is_number() ? value_->get<double>() : -1;
  if (number < 0 || number != std::floor(number)) fail("it must be a whole number, 0 or more");
  if (number >= 0x1p48) fail("that is larger than any file");
  return static_cast<uint64_t>(number);
}

void Json::read(std::span<double> numbers) const {
  if (!*this) return;
  if (size() != numbers.size()) fail(fmt::format("it must hold {} numbers", numbers.size()));
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = at(i).number();
}

void Json::read(std::span<float> numbers) const {
  std::vector<double> wide(numbers.begin(), numbers.end());
  read(wide);
  std::ranges::transform(wide, numbers.begin(), [](double number) { return static_cast<float>(number); });
}

uint32_t Json::index_into(const Json& array) const {
  const uint64_t index = whole();
  if (!array) fail(fmt::format("{} is missing", array.path()));
  if (index >= array.size()) fail(fmt::format("{} has only {}", array.path(), array.size()));
  return static_cast<uint32_t>(index);
}

std::optional<uint32_t> Json::optional_index_into(const Json& array) const {
  if (!*this) return std::nullopt;
  return index_into(array);
}

std::string Json::path() const {
  std::string path = find_path(*root_, *this ? value_ : owner_, 0).value_or("");
  if (!*this) path += "." + missing_key_;
  return path.empty() ? "the JSON" : path.substr(path.starts_with('.') ? 1 : 0);
}

void Json::fail(std::string_view problem, Reason reason) const {
  throw Error(reason, fmt::format("{} is {}, but {}", path(), describe(value_), problem));
}

JsonDocument::JsonDocument(std::string_view text) {
  try {
    root_ = std::make_shared<const Value>(Value::parse(text));
  } catch (const Value::exception& error) {
    // Without the library's code before it, or the token after it, which may be megabytes long.
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);
    message = message.substr(0, std::min<std::size_t>(message.find("; last read"), 200));
    throw Error(Reason::kInvalidAsset, fmt::format("its JSON is damaged or truncated: {}", message));
  }
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  return escape(text.substr(0, kLongest)) + (text.size() > kLongest ? "..." : "");
}

std::string valid_utf8(std::string_view text) { return Value::parse(escape(text)).get<std::string>(); }

}  // namespace offstage::import
