// A ZIP that holds a model and its files.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "common/error.h"
#include "renderer/import/context.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/named_files.h"
#include "renderer/import/names.h"

namespace offstage::import {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Entries = std::map<std::string, zip_uint64_t>;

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

std::string choose_model(const Entries& entries) {
  std::vector<std::string_view> endings(model_endings().begin(), model_endings().end());
  std::erase(endings, ".zip");
  for (const std::string_view ending : endings) {
    std::vector<std::string> names;
    for (const auto& [name, index] : entries) {
      if (folded_name(name).ends_with(ending)) names.push_back(name);
    }
    if (names.size() == 1) return names.front();
    if (!names.empty()) {
      throw Error(Reason::kInvalidAsset,
                  fmt::format("the ZIP holds {} {} models, among them {} and {}: it must hold one", names.size(),
                              ending, quote(names[0]), quote(names[1])));
    }
  }
  throw Error(Reason::kInvalidAsset, fmt::format("the ZIP holds no {} file", fmt::join(endings, " or ")));
}

// By the very name; else in another letter case; else, since packing often moves textures, in another folder.
class Finder {
 public:
  explicit Finder(const Entries& entries) : entries_(entries) {
    for (const auto& [name, index] : entries) {
      by_folded_.emplace(folded_name(name), index);
      by_base_.emplace(folded_name(base_name(name)), index);
    }
  }

  std::optional<zip_uint64_t> find(const std::string& name) const {
    if (entries_.contains(name)) return entries_.at(name);
    if (const std::string key = folded_name(name); by_folded_.count(key) == 1) return by_folded_.find(key)->second;
    if (const std::string key = folded_name(base_name(name)); by_base_.count(key) == 1)
      return by_base_.find(key)->second;
    return std::nullopt;
  }

 private:
  const Entries& entries_;
  std::multimap<std::string, zip_uint64_t> by_folded_;
  std::multimap<std::string, zip_uint64_t> by_base_;
};

std::string inflate(Context& context, zip_t* archive, zip_uint64_t index, const std::string& name) {
  const auto fail = [&](const char* problem) {
    throw Error(Reason::kInvalidAsset, fmt::format("{} cannot be unpacked: {}", quote(name), problem));
  };
  zip_stat_t stat;
  if (zip_stat_index(archive, index, 0, &stat) != 0) fail(zip_strerror(archive));
  context.spend(Resource::kBytes, stat.size, [&] { return quote(name); });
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

}  // namespace

scene::Model read_zip(Context& context, std::string_view /*name*/, std::string_view bytes) {
  const Archive archive = open(bytes);
  const Entries entries = list(archive.get(), context.options().limits);
  const Finder finder(entries);
  const std::string model = choose_model(entries);

  // The model, and the files that it names. Nothing else is inflated.
  std::map<std::string, std::string> inflated;
  for (std::vector<std::string> wanted{model}; !wanted.empty();) {
    const std::string name = std::move(wanted.back());
    wanted.pop_back();
    const std::optional<zip_uint64_t> index = finder.find(name);
    if (!index || inflated.contains(name)) continue;
    const std::string& content = inflated[name] = inflate(context, archive.get(), *index, name);
    for (std::string& other : named_files(name, content)) wanted.push_back(std::move(other));
  }

  const Files files(inflated.begin(), inflated.end());
  context.enter(files);
  return within(model, [&] {
    if (detect_format(model, files.at(model)) == Format::kZip) {
      throw Error(Reason::kInvalidAsset, "an archive within an archive is not opened");
    }
    return read_model(context, model, files.at(model));
  });
}

}  // namespace offstage::import
