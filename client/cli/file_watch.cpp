#include "client/cli/file_watch.h"

#include <algorithm>
#include <utility>

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kInterval{100};
constexpr std::chrono::milliseconds kLongestInterval{2000};
constexpr int kRestPerLook = 100;  // So thousands of files, or a slow drive, are looked at less often.

}  // namespace

FileWatch::Stamp FileWatch::stamp_of(const fs::path& path) {
  std::error_code absent;  // Each call then gives a fixed value.
  return {.time = fs::last_write_time(path, absent), .size = fs::file_size(path, absent)};
}

void FileWatch::add(const fs::path& path) {
  if (!files_.contains(path)) files_.emplace(path, stamp_of(path));
}

void FileWatch::keep_only(const std::set<fs::path>& paths) {
  std::erase_if(files_, [&](const auto& file) { return !paths.contains(file.first); });
}

bool FileWatch::changed() {
  const Clock::time_point start = Clock::now();
  if (start < next_look_) return false;
  bool differs = false;
  for (auto& [path, stamp] : files_) {
    const Stamp now = stamp_of(path);
    differs = std::exchange(stamp, now) != now || differs;
  }
  next_look_ = start + std::clamp<Clock::duration>((Clock::now() - start) * kRestPerLook, kInterval, kLongestInterval);
  return std::exchange(unsettled_, differs) && !differs;
}

}  // namespace offstage::cli
