// NAME.check.json, which stands beside a golden.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "client/golden/store.h"

namespace offstage::golden {

// What the file says about one output, such as "depth.npy", or about the case's picture if `output` is empty. An empty
// `key` means the common golden.
class CheckFile {
 public:
  // A file that is not there reads as one that says nothing. Throws kInvalidJob, naming the file and the field.
  CheckFile(std::filesystem::path path, std::string output);
  ~CheckFile();
  CheckFile(const CheckFile&) = delete;
  CheckFile& operator=(const CheckFile&) = delete;

  bool has_tolerance(const std::string& key) const;
  Tolerance tolerance(const std::string& key, Tolerance base) const;  // `base` fills what the file leaves out.
  std::optional<Provenance> made_by(const std::string& key) const;

  // Rewrites the file. It keeps the tolerances that it has, and the picture gets `tolerance` if it has no common one.
  void record(const std::string& key, const Provenance& made_by, const Tolerance& tolerance);

 private:
  struct Document;
  std::filesystem::path path_;
  std::string output_;
  std::unique_ptr<Document> document_;
};

}  // namespace offstage::golden
