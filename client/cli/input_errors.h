// Errors that say which of a command's inputs they are about, once.
#pragma once

#include <filesystem>

#include "client/lib/job_file.h"
#include "common/error.h"
#include "common/files.h"

namespace offstage::cli {

// For an error that came after the input was loaded: those of loading name their file. So does every error about an
// asset, and a model is its own asset.
inline Error naming(const std::filesystem::path& input, const Error& error) {
  const Reason reason = error.reason();
  const bool about_asset =
      reason == Reason::kInvalidAsset || reason == Reason::kUnsupportedExtension || reason == Reason::kMissingAsset;
  if (about_asset && !client::is_job_file(input)) return error;
  return {reason, to_utf8(input) + ": " + error.what()};
}

}  // namespace offstage::cli
