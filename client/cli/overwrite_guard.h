// Refuses, before anything is rendered, an output that would replace an input or another output.
#pragma once

#include <filesystem>
#include <string_view>
#include <unordered_set>

namespace offstage::cli {

// Paths are compared with ".." and symbolic links resolved. Give every input before the first output.
class OverwriteGuard {
 public:
  void add_input(const std::filesystem::path& path);

  bool is_input(const std::filesystem::path& path) const;

  // Throws UsageError. `advice` says how to keep two outputs apart.
  void add_output(const std::filesystem::path& path, std::string_view advice = "give each its own name");

 private:
  // Hashes, since a dataset has very many files. A collision could only refuse a name, never lose a file.
  std::unordered_set<std::size_t> inputs_;
  std::unordered_set<std::size_t> outputs_;
};

}  // namespace offstage::cli
