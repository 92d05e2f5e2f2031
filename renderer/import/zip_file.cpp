#include "renderer/import/zip_file.h"

#include <fmt/format.h>
#include <zip.h>

#include <vector>

#include "common/error.h"
#include "renderer/import/json.h"
#include "renderer/import/named_files.h"
#include "renderer/import/names.h"

namespace offstage::import {
namespace {

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;
using Entries = std::map<std::string, uint64_t>;

Archive open(std::string_view bytes) {
  zip_error_t error;
  zip_error_init(&error);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> cleanup(&error, zip_error_fini);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  Archive archive(source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr, zip_discard);
  if (!archive) {
    zip_source_free(source);
    throw Error(Reason::kInvalidAsset, fmt::format("the ZIP is damaged or truncated: {}", zip_error_strerror(&error)));
  }
  return archive;
}

Entries list(zip_t* archive, const Limits& limits) {
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive, 0));
  if (count > limits.archive_files) {
    throw Error(Reason::kLimitExceeded,
                fmt::format("the ZIP holds {} files, but the limit is {}", count, limits.archive_files));
  }
  Entries entries;
  for (zip_uint64_t index = 0; index < count; ++index) {
    const char* name = zip_get_name(archive, index, 0);
    // macOS adds a "._NAME" of metadata for each file.
    if (name == nullptr || base_name(name).empty() || base_name(name).starts_with("._")) continue;
    entries.emplace(normal_name(name), index);
  }
  return entries;
}

}  // namespace

ZipFile::ZipFile(Context& context, std::string_view bytes)
    : context_(context), archive_(open(bytes)), entries_(list(archive_.get(), context.options().limits)) {
  for (const auto& [name, index] : entries_) by_base_.emplace(folded_name(base_name(name)), name);
}

std::optional<std::string_view> ZipFile::find(const std::string& name) {
  std::map<std::size_t, std::vector<std::string>> ranked;
  if (entries_.contains(name)) {
    ranked[0] = {name};
  } else {
    const auto [first, end] = by_base_.equal_range(folded_name(base_name(name)));
    for (auto at = first; at != end; ++at) {
      const bool whole = folded_name(at->second) == folded_name(name);
      ranked[whole ? SIZE_MAX : shared_parts(name, at->second)].push_back(at->second);
    }
  }
  if (ranked.empty() || ranked.rbegin()->second.size() > 1) return std::nullopt;
  const std::string& found = ranked.rbegin()->second.front();
  if (!inflated_.contains(found)) inflated_[found] = inflate(found);
  return inflated_.at(found);
}

std::string ZipFile::inflate(const std::string& name) const {
  zip_t* archive = archive_.get();
  const uint64_t index = entries_.at(name);
  const auto fail = [&](const char* problem) {
    throw Error(Reason::kInvalidAsset, fmt::format("{} cannot be unpacked: {}", quote(name), problem));
  };
  zip_stat_t stat;
  if (zip_stat_index(archive, index, 0, &stat) != 0) fail(zip_strerror(archive));
  context_.spend(Resource::kBytes, stat.size, [&] { return quote(name); });
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive, index, 0), zip_fclose);
  if (!file) fail(zip_strerror(archive));

  // The stated size may be false either way, so memory follows what really comes out.
  std::string bytes;
  std::vector<char> block(1 << 16);
  while (const zip_int64_t count = zip_fread(file.get(), block.data(), block.size())) {
    if (count < 0) fail(zip_file_strerror(file.get()));
    bytes.append(block.data(), static_cast<std::size_t>(count));
    if (bytes.size() > stat.size) fail("it is larger than the ZIP says");
  }
  return bytes;
}

}  // namespace offstage::import
