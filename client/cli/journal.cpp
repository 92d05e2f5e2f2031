#include "client/cli/journal.h"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "client/cli/console.h"
#include "common/error.h"
#include "common/files.h"
#include "proto/job_names.h"
#include "proto/sha256.h"
#include "proto/utf8.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::size_t kOriginDigits = 32;

std::string short_digest(std::string_view text) { return sha256(text).substr(0, kOriginDigits); }

template <typename File>
std::string hash_of(const File& file) {
  return file.data().empty() ? file.sha256() : sha256(file.data());
}

// The file's own name counts, since it is the object's label in the id table and may decide its format.
std::string by_content(const std::string& name, const v1::Asset& asset) {
  std::map<std::string, std::string> files;
  for (const auto& file : asset.files()) files[file.first] = hash_of(file.second);
  return short_digest(json::array({to_utf8(path_from_utf8(name).filename()), hash_of(asset), files}).dump());
}

// It starts with the line end, so that it stands alone after a line that was cut short.
std::string line_of(const std::string& name, const std::string& origin, const std::string& hash) {
  return "\n" + json::array({name, origin, hash}).dump();
}

}  // namespace

std::string job_digest(v1::RenderJob job, std::string_view release) {
  std::map<std::string, std::string> contents;
  for (const auto& asset : job.assets()) contents[asset.first] = by_content(asset.first, asset.second);
  for_each_name(job, [&](AssetKind, const std::string&, std::string& name) {
    if (contents.contains(name)) name = contents[name];
  });
  job.clear_assets();
  job.clear_frames();
  job.set_version(std::max(job.version(), 1U));
  return sha256(fmt::format("{}\n{}", release, job.SerializeAsString()));
}

Journal::Journal(fs::path folder) : folder_(std::move(folder)), path_(folder_ / ".offstage-journal") {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(path_, absent);
  if (absent) return;
  std::size_t lines = 0;
  std::ifstream file(path_, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    if (line.empty()) continue;
    ++lines;
    const json record = json::parse(line, nullptr, false);
    if (!record.is_array() || record.size() != 3 || !std::ranges::all_of(record, &json::is_string)) continue;
    records_[record[0].get<std::string>()] = {record[1].get<std::string>(), record[2].get<std::string>()};
  }
  file.close();
  std::erase_if(records_,
                [&](const auto& record) { return !fs::exists(folder_ / path_from_utf8(record.first), absent); });
  if (lines > 2 * records_.size()) compact(size);
}

void Journal::compact(std::uintmax_t size_read) {
  std::string text;
  for (const auto& [name, record] : records_) text += line_of(name, record.origin, record.sha256);
  std::error_code ignored;
  if (fs::file_size(path_, ignored) != size_read) return;  // Another command is adding to it.
  try {
    save(path_, text);
  } catch (const Error&) {
    return;  // It serves as it is.
  }
}

std::string Journal::name_of(const fs::path& file) const {
  return valid_utf8(to_utf8((folder_.empty() ? file : file.lexically_relative(folder_)).generic_u8string()));
}

bool Journal::vouches_for(const fs::path& file, std::string_view origin) const {
  const auto found = records_.find(name_of(file));
  if (found == records_.end() || found->second.origin != short_digest(origin)) return false;
  try {
    return sha256(read_file(file)) == found->second.sha256;
  } catch (const Error&) {
    return false;
  }
}

void Journal::record(const fs::path& file, std::string_view origin, std::string_view bytes) {
  if (failed_) return;
  // It is opened for each line, which goes out in one write, since another command may have replaced it.
  std::ofstream journal(path_, std::ios::binary | std::ios::app);
  journal << line_of(name_of(file), short_digest(origin), sha256(bytes));
  journal.close();
  failed_ = !journal;
  if (failed_)
    print_warning(fmt::format("cannot add to \"{}\", so --resume would render these frames again", to_utf8(path_)));
}

}  // namespace offstage::cli
