#include "server/assets/disk_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "common/files.h"
#include "proto/sha256.h"
#include "server/observe/log.h"

namespace offstage::server {
namespace {

namespace fs = std::filesystem;

// Each is its files' ending, and with an "s" their folder.
constexpr std::string_view kEnvironment = "environment";
constexpr std::string_view kShader = "shader";

constexpr std::size_t kMostEntries = 4096;  // Each write looks at them all.
constexpr std::size_t kHashDigits = 64;     // A shader's file starts with the hash of the rest.

// A temporary file of write_file()'s that is older than this was left by a server that was killed.
constexpr std::chrono::minutes kLongestWrite{10};

}  // namespace

DiskCache::DiskCache(fs::path folder, uint64_t budget) : folder_(std::move(folder)), budget_(budget) {}

std::optional<scene::Environment> DiskCache::load(std::string_view sha256) const {
  const std::optional<std::string> bytes = read(kEnvironment, sha256);
  return bytes ? scene::deserialize_environment(*bytes) : std::nullopt;
}

void DiskCache::store(std::string_view sha256, const scene::Environment& environment) const {
  if (!folder_.empty()) write(kEnvironment, sha256, scene::serialize(environment));
}

std::optional<std::string> DiskCache::load_shader(std::string_view sha256) const {
  const std::string bytes = read(kShader, sha256).value_or("");
  if (bytes.size() < kHashDigits) return std::nullopt;
  std::string bytecode = bytes.substr(kHashDigits);
  if (!bytes.starts_with(offstage::sha256(bytecode))) return std::nullopt;
  return bytecode;
}

void DiskCache::store_shader(std::string_view sha256, std::string_view bytecode) const {
  if (!folder_.empty()) write(kShader, sha256, offstage::sha256(bytecode).append(bytecode));
}

// A release may decode, filter or compile differently, so each has entries of its own.
fs::path DiskCache::file(std::string_view kind, std::string_view sha256) const {
  return folder_ / fmt::format("{}s", kind) / fmt::format("{}-{}.{}", sha256, OFFSTAGE_VERSION, kind);
}

std::optional<std::string> DiskCache::read(std::string_view kind, std::string_view sha256) const {
  if (folder_.empty()) return std::nullopt;
  std::error_code absent;
  const fs::path path = file(kind, sha256);
  if (!fs::exists(path, absent)) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), absent);
  try {
    return read_file(path);
  } catch (const std::exception& error) {
    log_warning(fmt::format("the disk cache is not used: {}", error.what()));
    return std::nullopt;
  }
}

void DiskCache::write(std::string_view kind, std::string_view sha256, std::string_view bytes) const {
  try {
    const bool fits = bytes.size() <= budget_;
    trim(fits ? budget_ - bytes.size() : budget_);
    if (fits) write_file(file(kind, sha256), bytes);
  } catch (const std::exception& error) {
    if (!warned_.exchange(true)) log_warning(fmt::format("the disk cache is not used: {}", error.what()));
  }
}

void DiskCache::trim(uint64_t budget) const {
  struct Kept {
    fs::file_time_type used;
    uint64_t bytes = 0;
    fs::path path;
  };
  std::vector<Kept> kept;
  std::error_code gone;  // Another server may be trimming too.
  for (const std::string_view kind : {kEnvironment, kShader}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(file(kind, "").parent_path(), gone)) {
      if (entry.path().extension() == ".tmp" &&
          entry.last_write_time(gone) < fs::file_time_type::clock::now() - kLongestWrite) {
        fs::remove(entry.path(), gone);
      }
      if (entry.path().extension() != fmt::format(".{}", kind)) continue;
      Kept each{.used = entry.last_write_time(gone), .bytes = entry.file_size(gone), .path = entry.path()};
      if (!gone) kept.push_back(std::move(each));
    }
  }
  std::ranges::sort(kept, std::greater(), &Kept::used);
  uint64_t total = 0;
  std::size_t count = 1;  // With the one to come.
  for (const Kept& each : kept) {
    total += each.bytes;
    if (total > budget || ++count > kMostEntries) fs::remove(each.path, gone);
  }
}

}  // namespace offstage::server
