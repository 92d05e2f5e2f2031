#include "client/golden/check_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "common/error.h"
#include "common/files.h"

namespace offstage::golden {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 1;

[[noreturn]] void refuse(const std::string& field, std::string_view expected, const Json& value) {
  throw Error(Reason::kInvalidJob, fmt::format("{}: expected {}, found {}", field.empty() ? "top level" : field,
                                               expected, value.is_primitive() ? value.dump() : value.type_name()));
}

std::string member(const std::string& field, const std::string& name) {
  return field.empty() ? name : field + "." + name;
}

void require_object(const Json& value, const std::string& field, std::initializer_list<std::string_view> names) {
  if (!value.is_object()) refuse(field, "an object", value);
  for (const auto& item : value.items()) {
    if (std::ranges::find(names, item.key()) != names.end()) continue;
    throw Error(Reason::kInvalidJob, fmt::format("{}: unknown field; expected one of {}", member(field, item.key()),
                                                 fmt::join(names.begin(), names.end(), ", ")));
  }
}

void require_range(const Json& tolerance, const std::string& field, const char* name, uint32_t most, bool whole) {
  if (!tolerance.contains(name)) return;
  const Json& value = tolerance[name];
  if (value.is_number()) {
    const auto number = value.get<double>();
    if (number >= 0 && number <= most && (!whole || number == std::floor(number))) return;
  }
  refuse(member(field, name), fmt::format("a {}number from 0 to {}", whole ? "whole " : "", most), value);
}

void validate_entry(const Json& entry, const std::string& field, uint32_t levels) {
  if (entry.contains("tolerance")) {
    const Json& tolerance = entry["tolerance"];
    const std::string inner = member(field, "tolerance");
    require_object(tolerance, inner, {"channel", "failing_share", "streak", "relative"});
    require_range(tolerance, inner, "channel", levels, true);
    require_range(tolerance, inner, "relative", 1, false);
    require_range(tolerance, inner, "failing_share", 1, false);
    require_range(tolerance, inner, "streak", kMaxSide, true);
  }
  if (entry.contains("made_by")) {
    const std::string inner = member(field, "made_by");
    require_object(entry["made_by"], inner, {"adapter", "driver", "runtime", "release"});
    for (const auto& item : entry["made_by"].items()) {
      if (!item.value().is_string()) refuse(member(inner, item.key()), "a string", item.value());
    }
  }
}

void validate_golden(const Json& golden, const std::string& field, uint32_t levels) {
  validate_entry(golden, field, levels);
  if (!golden.contains("adapters")) return;
  const std::string adapters = member(field, "adapters");
  if (!golden["adapters"].is_object()) refuse(adapters, "an object", golden["adapters"]);
  for (const auto& item : golden["adapters"].items()) {
    const std::string inner = member(adapters, item.key());
    if (adapter_key(item.key()) != item.key()) {
      refuse(inner, fmt::format("an adapter's key, such as \"{}\"", adapter_key(item.key())), item.key());
    }
    require_object(item.value(), inner, {"tolerance", "made_by"});
    validate_entry(item.value(), inner, levels);
  }
}

void validate(const Json& root) {
  // A later version may have fields that are unknown here, so its number is the thing to report.
  if (root.is_object() && root.value("version", Json(kVersion)) != kVersion) {
    refuse("version", fmt::format("{}, which this release of Offstage reads", kVersion), root["version"]);
  }
  require_object(root, "", {"version", "tolerance", "made_by", "adapters", "outputs"});
  validate_golden(root, "", UINT8_MAX);
  if (!root.contains("outputs")) return;
  if (!root["outputs"].is_object()) refuse("outputs", "an object", root["outputs"]);
  for (const auto& item : root["outputs"].items()) {
    const std::string field = member("outputs", item.key());
    if (std::ranges::count(item.key(), '.') != 1) refuse(field, R"(KIND.FORMAT, such as "depth.npy")", item.key());
    require_object(item.value(), field, {"tolerance", "made_by", "adapters"});
    validate_golden(item.value(), field, UINT16_MAX);
  }
}

// The parser alone would keep the last of two equal keys without a word.
Json parse(const std::string& text) {
  std::vector<std::set<std::string>> keys;
  return Json::parse(text, [&](int /*depth*/, Json::parse_event_t event, const Json& value) {
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second) {
      throw Error(Reason::kInvalidJob, value.get<std::string>() + ": given twice in one object");
    }
    return true;
  });
}

// Null if it is not there.
Json find(const Json& root, const std::string& output, const std::string& key, const char* name) {
  const Json golden = output.empty() ? root : root.value("outputs", Json::object()).value(output, Json::object());
  const Json entry = key.empty() ? golden : golden.value("adapters", Json::object()).value(key, Json::object());
  return entry.value(name, Json());
}

}  // namespace

struct CheckFile::Document {
  Json root = {{"version", kVersion}};
};

CheckFile::CheckFile(std::filesystem::path path, std::string output)
    : path_(std::move(path)), output_(std::move(output)), document_(std::make_unique<Document>()) {
  if (!std::filesystem::exists(path_)) return;
  const std::string text = read_file(path_);
  within(to_utf8(path_), [&] {
    try {
      document_->root = parse(text);
      validate(document_->root);
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();  // It starts with the library's own code.
      throw Error(Reason::kInvalidJob,
                  fmt::format("expected JSON in UTF-8: {}", message.substr(message.find(' ') + 1)));
    }
  });
}

CheckFile::~CheckFile() = default;

bool CheckFile::has_tolerance(const std::string& key) const {
  return !find(document_->root, output_, key, "tolerance").is_null();
}

Tolerance CheckFile::tolerance(const std::string& key, Tolerance base) const {
  const Json found = find(document_->root, output_, key, "tolerance");
  if (found.is_null()) return base;
  return {.channel = found.value("channel", base.channel),
          .failing_share = found.value("failing_share", base.failing_share),
          .streak = found.value("streak", base.streak),
          .relative = found.value("relative", base.relative)};
}

std::optional<Provenance> CheckFile::made_by(const std::string& key) const {
  const Json found = find(document_->root, output_, key, "made_by");
  if (found.is_null()) return {};
  return Provenance{found.value("adapter", ""), found.value("driver", ""), found.value("runtime", ""),
                    found.value("release", "")};
}

void CheckFile::record(const std::string& key, const Provenance& made_by, const Tolerance& tolerance) {
  Json& root = document_->root;
  root["version"] = kVersion;
  if (output_.empty() && !has_tolerance("")) {
    root["tolerance"] = {
        {"channel", tolerance.channel}, {"failing_share", tolerance.failing_share}, {"streak", tolerance.streak}};
  }
  Json& golden = output_.empty() ? root : root["outputs"][output_];
  Json& entry = key.empty() ? golden : golden["adapters"][key];
  entry["made_by"] = {{"adapter", made_by.adapter},
                      {"driver", made_by.driver},
                      {"runtime", made_by.runtime},
                      {"release", made_by.release}};
  write_file(path_, root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace offstage::golden
