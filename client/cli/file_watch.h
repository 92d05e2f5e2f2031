// Notices saved files. It polls, which works on every system and on network drives, however an editor saves.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>

namespace offstage::cli {

class FileWatch {
 public:
  // It need not exist. A folder changes when a file in it is made, renamed or removed. A path that is watched already
  // keeps its state, so a save between the two calls is not missed.
  void add(const std::filesystem::path& path);
  void keep_only(const std::set<std::filesystem::path>& paths);

  // Call it often. True once for each change, when the files have stayed the same for two looks in a row.
  bool changed();

 private:
  using Clock = std::chrono::steady_clock;

  struct Stamp {
    std::filesystem::file_time_type time;
    uintmax_t size = 0;

    bool operator==(const Stamp&) const = default;
  };
  static Stamp stamp_of(const std::filesystem::path& path);

  std::map<std::filesystem::path, Stamp> files_;
  bool unsettled_ = false;
  Clock::time_point next_look_;
};

}  // namespace offstage::cli
