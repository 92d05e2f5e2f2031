// One run of `offstage preview`: the window, the files that it follows, and the answers to its keys.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/job_options.h"
#include "client/cli/server_options.h"
#include "offstage/v1/preview.pb.h"

namespace offstage::cli {

struct PreviewOptions {
  JobOptions job;
  ServerOptions server;
  v1::PreviewSettings window;
  // The picture's options as they were given, but for the camera's. A view is printed with these.
  std::vector<std::string> look_arguments;
  std::filesystem::path output;
  bool json = false;
  bool quiet = false;
};

// Returns when the window closes.
void run_preview(const PreviewOptions& options, const std::filesystem::path& input);

}  // namespace offstage::cli
