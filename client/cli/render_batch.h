// Carries out a `render` command.
#pragma once

#include <string>
#include <vector>

#include "client/cli/job_options.h"
#include "client/cli/output_files.h"
#include "client/cli/server_options.h"

namespace offstage::cli {

struct RenderSettings {
  JobOptions job;
  ServerOptions server;
  OutputOptions output;
  bool resume = false;
  bool same_scale = false;
  bool json = false;
  bool quiet = false;
  bool print_results = false;  // One JSON line for each input.
};

// Plans every input's files first, then renders them in order, carrying on past one that fails. Returns whether all
// succeeded.
bool render_batch(const RenderSettings& settings, const std::vector<Input>& inputs);

// The job is that input's. The output's pattern is the dataset's folder.
void render_dataset(const RenderSettings& settings, const Input& input, v1::RenderJob job);

}  // namespace offstage::cli
