#include "renderer/import/context.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/error.h"
#include "renderer/import/json.h"
#include "renderer/import/mentions.h"
#include "renderer/import/named_files.h"

namespace offstage::import {
namespace {

constexpr std::size_t kMostWarnings = 20;

std::pair<uint64_t, std::string_view> limit_of(Resource resource, const Limits& limits) {
  switch (resource) {
    case Resource::kVertices:
      return {limits.vertices, "vertices"};
    case Resource::kTriangles:
      return {limits.triangles, "triangles, lines or points"};
    case Resource::kPixels:
      return {limits.pixels, "pixels"};
    case Resource::kNodes:
      return {limits.nodes, "nodes"};
    case Resource::kInstances:
      return {limits.instances, "instances"};
    case Resource::kBytes:
      break;
  }
  return {limits.decoded_bytes, "decoded bytes"};
}

}  // namespace

scene::Model Context::inside(const Lookup& archive, const std::function<scene::Model()>& read) {
  const Lookup* outer = std::exchange(archive_, &archive);
  scene::Model model = read();
  archive_ = outer;
  return model;
}

std::string Context::locate(std::string_view from, std::string_view path) const {
  const std::vector<std::string> names = names_for_path(from, path);
  const auto found = std::ranges::find_if(names, [&](const std::string& name) { return find(name).has_value(); });
  return found != names.end() ? *found : names.empty() ? std::string(path) : names.front();
}

void Context::check_depth(std::size_t depth) const {
  if (depth < options_.limits.node_depth) return;
  throw Error(Reason::kLimitExceeded, fmt::format("its parts hold themselves, or are nested beyond the limit of {}",
                                                  options_.limits.node_depth));
}

std::optional<std::string_view> Context::find(std::string_view name) const {
  if (archive_ != nullptr) return (*archive_)(std::string(name));
  if (const auto exact = files_->find(name); exact != files_->end()) return exact->second;
  const std::string folded = folded_name(name);
  const Files::value_type* found = nullptr;
  for (const auto& file : *files_) {
    if (folded_name(normal_name(file.first)) != folded) continue;
    if (found != nullptr && found->second != file.second) {
      throw Error(Reason::kMissingAsset, fmt::format("{} could be {} or {}: give the name in its exact letter case",
                                                     quote(name), quote(found->first), quote(file.first)));
    }
    found = &file;
  }
  if (found == nullptr) return std::nullopt;
  return found->second;
}

void Context::spend(Resource resource, uint64_t amount, const LazyText& what) {
  const auto [limit, unit] = limit_of(resource, options_.limits);
  uint64_t& spent = spent_[static_cast<std::size_t>(resource)];
  if (amount > limit - spent) {
    const std::string before = spent > 0 ? fmt::format(" on top of {}", spent) : "";
    throw Error(Reason::kLimitExceeded,
                fmt::format("{} needs {} {}{}, but the limit is {}", what(), amount, unit, before, limit));
  }
  spent += amount;
}

void Context::warn(const LazyText& message) {
  if (warnings_.size() < kMostWarnings) {
    std::string text = message();
    if (std::ranges::find(warnings_, text) == warnings_.end()) warnings_.push_back(std::move(text));
  } else {
    ++unshown_warnings_;
  }
}

std::vector<std::string> Context::warnings() const {
  std::vector<std::string> warnings = warnings_;
  if (unshown_warnings_ > 0) warnings.push_back(fmt::format("{} more warnings are not shown", unshown_warnings_));
  return warnings;
}

}  // namespace offstage::import
