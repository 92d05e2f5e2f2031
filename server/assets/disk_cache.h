// Prefiltered environments kept on disk between runs. Servers may share a folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "renderer/scene/environment.h"

namespace offstage::server {

// A cache is only a saving, so no failure here fails a job.
class EnvironmentDisk {
 public:
  static constexpr uint64_t kDefaultBudget = uint64_t{2} << 30;

  // With an empty path nothing is kept.
  explicit EnvironmentDisk(const std::filesystem::path& cache_folder, uint64_t budget = kDefaultBudget);

  // Nothing for an entry that is absent, damaged or from another version.
  std::optional<scene::Environment> load(std::string_view sha256) const;

  // First drops the entries used longest ago, to make room within the budget.
  void store(std::string_view sha256, const scene::Environment& environment) const;

 private:
  std::filesystem::path file(std::string_view sha256) const;
  void trim(uint64_t budget) const;

  std::filesystem::path folder_;
  uint64_t budget_;
};

}  // namespace offstage::server
