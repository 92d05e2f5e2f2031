// Prefiltered environments and compiled shaders, kept on disk between runs. Servers may share a folder.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "renderer/scene/environment.h"

namespace offstage::server {

// A cache is only a saving, so no failure here fails a job.
class DiskCache {
 public:
  static constexpr uint64_t kDefaultBudget = uint64_t{2} << 30;

  // With an empty path nothing is kept.
  explicit DiskCache(std::filesystem::path folder, uint64_t budget = kDefaultBudget);

  // Nothing for an entry that is absent, damaged or from another version.
  std::optional<scene::Environment> load(std::string_view sha256) const;
  std::optional<std::string> load_shader(std::string_view sha256) const;

  // Each first drops the entries used longest ago, to make room within the budget.
  void store(std::string_view sha256, const scene::Environment& environment) const;
  void store_shader(std::string_view sha256, std::string_view bytecode) const;

 private:
  std::filesystem::path file(std::string_view kind, std::string_view sha256) const;
  std::optional<std::string> read(std::string_view kind, std::string_view sha256) const;
  void write(std::string_view kind, std::string_view sha256, std::string_view bytes) const;
  void trim(uint64_t budget) const;

  std::filesystem::path folder_;
  uint64_t budget_;
  mutable std::atomic<bool> warned_ = false;  // Of a write, since a first job makes dozens.
};

}  // namespace offstage::server
