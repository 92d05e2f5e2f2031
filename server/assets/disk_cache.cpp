#include "server/assets/environment_disk.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "common/files.h"
#include "server/observe/log.h"

namespace offstage::server {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".environment";

// A temporary file of write_file()'s that is older than this was left by a server that was killed.
constexpr std::chrono::minutes kLongestWrite{10};

}  // namespace

EnvironmentDisk::EnvironmentDisk(const fs::path& cache_folder, uint64_t budget)
    : folder_(cache_folder.empty() ? fs::path() : cache_folder / "environments"), budget_(budget) {}

// A release may decode or filter differently, so each has entries of its own.
fs::path EnvironmentDisk::file(std::string_view sha256) const {
  return folder_ / fmt::format("{}-{}{}", sha256, OFFSTAGE_VERSION, kExtension);
}

std::optional<scene::Environment> EnvironmentDisk::load(std::string_view sha256) const {
  if (folder_.empty()) return std::nullopt;
  std::error_code absent;
  const fs::path path = file(sha256);
  if (!fs::exists(path, absent)) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), absent);
  try {
    return scene::deserialize_environment(read_file(path));
  } catch (const std::exception& error) {
    log_warning(fmt::format("the disk cache is not used: {}", error.what()));
    return std::nullopt;
  }
}

void EnvironmentDisk::store(std::string_view sha256, const scene::Environment& environment) const {
  if (folder_.empty()) return;
  try {
    const std::string bytes = scene::serialize(environment);
    const bool fits = bytes.size() <= budget_;
    trim(fits ? budget_ - bytes.size() : budget_);
    if (fits) write_file(file(sha256), bytes);
  } catch (const std::exception& error) {
    log_warning(fmt::format("the disk cache is not used: {}", error.what()));
  }
}

void EnvironmentDisk::trim(uint64_t budget) const {
  struct Kept {
    fs::file_time_type used;
    uint64_t bytes = 0;
    fs::path path;
  };
  std::vector<Kept> kept;
  std::error_code gone;  // Another server may be trimming too.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, gone)) {
    if (entry.path().extension() == ".tmp" &&
        entry.last_write_time(gone) < fs::file_time_type::clock::now() - kLongestWrite) {
      fs::remove(entry.path(), gone);
    }
    if (entry.path().extension() != kExtension) continue;
    Kept file{.used = entry.last_write_time(gone), .bytes = entry.file_size(gone), .path = entry.path()};
    if (!gone) kept.push_back(std::move(file));
  }
  std::ranges::sort(kept, std::greater(), &Kept::used);
  uint64_t total = 0;
  for (const Kept& file : kept) {
    total += file.bytes;
    if (total > budget) fs::remove(file.path, gone);
  }
}

}  // namespace offstage::server
