// A name for another program to write to, in a folder of its own among the system's temporary files.
#pragma once

#include <filesystem>
#include <string>

namespace offstage::cli {

class ScratchFile {
 public:
  ScratchFile();
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  const std::string& path() const { return path_; }

  // For a signal's handler, in a program that has one at a time.
  static void remove_latest();

 private:
  std::string folder_;
  std::string path_;
};

}  // namespace offstage::cli
