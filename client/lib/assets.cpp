#include "client/lib/assets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "client/lib/job_file.h"
#include "client/lib/model_files.h"
#include "common/error.h"
#include "common/files.h"
#include "proto/job_names.h"
#include "proto/sha256.h"
#include "proto/utf8.h"

namespace offstage::client {
namespace {

constexpr uint64_t kChunkBytes = 1 << 20;

}  // namespace

Assets::Assets(std::vector<std::filesystem::path> readable_folders) : readable_folders_(std::move(readable_folders)) {}

const Assets::Entry& Assets::read(const std::string& name, bool is_model) {
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  const std::filesystem::path path = path_from_utf8(name);
  if (valid_utf8(name) != name) {
    throw Error(Reason::kFileAccess, fmt::format("the path \"{}\" is not UTF-8; rename the file", valid_utf8(name)));
  }
  Entry entry;
  const auto add = [&](const std::string& inner_name, const std::filesystem::path& file, std::string_view bytes) {
    const std::string hash = sha256(bytes);
    sources_.try_emplace(hash, Source{file, bytes.size()});
    paths_.push_back(file);
    if (entry.asset.sha256().empty()) {
      entry.asset.set_sha256(hash);
    } else {
      (*entry.asset.mutable_files())[valid_utf8(inner_name)].set_sha256(hash);
    }
  };
  if (is_model) {
    entry.outside = visit_model_files(path, readable_folders_, add);
  } else {
    add(name, path, read_asset(path));
  }
  return entries_[name] = std::move(entry);
}

std::vector<std::string> Assets::attach(v1::RenderJob& job) {
  std::vector<std::string> warnings;
  for_each_path(job, [&](const JobPath& named) {
    const auto find = [&] {
      try {
        return &read(named.path, named.is_model);
      } catch (const Error& error) {
        if (!named.is_environment || path_from_utf8(named.path).has_extension()) throw;
        throw Error(error.reason(), fmt::format("{}; the built-in environments are {}", error.what(),
                                                fmt::join(kBuiltInEnvironments, ", ")));
      }
    };
    const Entry* entry = job.objects_size() <= 1 ? find() : within(named.field, find);
    for (const std::string& outside : entry->outside) {
      warnings.push_back(fmt::format(
          "{}: \"{}\" leads outside the model's folder, so it was not read; permit its folder with --allow-read",
          named.path, outside));
      if (!job.placeholder_textures()) throw Error(Reason::kFileAccess, warnings.back());
    }
    (*job.mutable_assets())[named.path] = entry->asset;
  });
  return warnings;
}

void Assets::attach_environment(v1::RenderJob& job, const std::filesystem::path& path) {
  const v1::Asset& asset = read(to_utf8(path), false).asset;
  (*job.mutable_assets())[to_utf8(path)] = asset;
}

void Assets::attach_bytes(v1::RenderJob& job, const std::string& name, std::string bytes) {
  const std::string hash = sha256(bytes);
  (*job.mutable_assets())[name].set_sha256(hash);
  sources_[hash] = {.size = bytes.size(), .bytes = std::make_shared<const std::string>(std::move(bytes))};
}

Assets Assets::sources_of(const v1::RenderJob& job) const {
  Assets part;
  const auto keep = [&](const std::string& hash) {
    if (const auto found = sources_.find(hash); found != sources_.end()) part.sources_.insert(*found);
  };
  for (const auto& asset : job.assets()) {
    keep(asset.second.sha256());
    for (const auto& file : asset.second.files()) keep(file.second.sha256());
  }
  return part;
}

void Assets::upload(const v1::MissingFiles& missing, const std::function<bool(v1::FileChunk&)>& write) const {
  for (const std::string& hash : missing.sha256()) {
    const auto found = sources_.find(hash);
    if (found == sources_.end()) {
      throw Error(Reason::kMissingAsset,
                  fmt::format("assets: neither the server nor the client has the file {}", hash));
    }
    const Source& source = found->second;
    std::ifstream file(source.path, std::ios::binary);
    uint64_t left = source.size;
    do {
      std::string data(std::min(left, kChunkBytes), '\0');
      if (source.bytes) {
        source.bytes->copy(data.data(), data.size(), source.size - left);
      } else if (!file.read(data.data(), static_cast<std::streamsize>(data.size()))) {
        throw Error(Reason::kFileAccess, fmt::format("\"{}\" changed while it was being sent", to_utf8(source.path)));
      }
      left -= data.size();
      v1::FileChunk chunk;
      chunk.set_sha256(hash);
      chunk.set_size(source.size);
      chunk.set_data(std::move(data));
      if (!write(chunk)) return;
    } while (left > 0);
  }
}

}  // namespace offstage::client
