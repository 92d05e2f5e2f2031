// The files behind a job: found, hashed, and sent when a server asks.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "offstage/v1/service.pb.h"

namespace offstage::client {

// Of files it keeps hashes, never contents. Keep one for jobs that share files, and make a new one once a file has
// changed.
class Assets {
 public:
  // A model may name files within its own folder, and within these.
  explicit Assets(std::vector<std::filesystem::path> readable_folders = {});

  // Reads every path in the job that it has not read before, and names the contents by hash in job.assets. Returns
  // warnings. A model that names a file outside the readable folders throws kFileAccess or, if the job allows
  // placeholder textures, goes without it.
  std::vector<std::string> attach(v1::RenderJob& job);

  // Attaches an environment that only a later view names.
  void attach_environment(v1::RenderJob& job, const std::filesystem::path& path);

  // Attaches a file that is in memory, under a name that the job gives in place of a path.
  void attach_bytes(v1::RenderJob& job, const std::string& name, std::string bytes);

  // Writes the files in chunks, and stops early if `write` returns false. Any number of threads may do so at once.
  void upload(const v1::MissingFiles& missing, const std::function<bool(v1::FileChunk&)>& write) const;

  // A copy that can upload this job's files and no others.
  Assets sources_of(const v1::RenderJob& job) const;

  // Every file that was read, in order, even by a call that then failed.
  const std::vector<std::filesystem::path>& paths() const { return paths_; }

 private:
  struct Entry {
    v1::Asset asset;
    std::vector<std::string> outside;
  };
  struct Source {
    std::filesystem::path path;
    uint64_t size = 0;
    std::shared_ptr<const std::string> bytes;  // In place of the path.
  };

  const Entry& read(const std::string& name, bool is_model);

  std::vector<std::filesystem::path> readable_folders_;
  std::map<std::string, Entry> entries_;   // By the name in the job.
  std::map<std::string, Source> sources_;  // By hash.
  std::vector<std::filesystem::path> paths_;
};

}  // namespace offstage::client
