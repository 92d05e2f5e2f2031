// Which job made the files in an output folder, so that --resume keeps no frame of another.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>

#include "offstage/v1/job.pb.h"

namespace offstage::cli {

// The same for jobs that give the same files: it goes by the content of their assets, wherever those lie, and leaves
// out which frames are chosen. The job's assets are attached.
std::string job_digest(v1::RenderJob job, std::string_view release);

// A hidden file with a line for each file that was written: its name, its origin and its hash. A line counts only while
// the file has that hash, so one that is lost, torn or stale can cost a frame's rendering but never keep a wrong one.
// That is why several commands may add to it at once, with no lock.
class Journal {
 public:
  // Reads the folder's, and rewrites it if most of its lines are out of date. The files lie in or below the folder.
  explicit Journal(std::filesystem::path folder);

  // `origin` is any text that stands for all that decided the file's content.
  bool vouches_for(const std::filesystem::path& file, std::string_view origin) const;
  void record(const std::filesystem::path& file, std::string_view origin, std::string_view bytes);

 private:
  struct Record {
    std::string origin;
    std::string sha256;
  };

  std::string name_of(const std::filesystem::path& file) const;
  void compact(std::uintmax_t size_read);

  std::filesystem::path folder_;
  std::filesystem::path path_;
  std::unordered_map<std::string, Record> records_;  // The last for each name, as it was read.
  bool failed_ = false;
};

}  // namespace offstage::cli
