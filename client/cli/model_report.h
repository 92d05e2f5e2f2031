// offstage info MODEL...
#pragma once

#include <vector>

#include "client/cli/inputs.h"
#include "client/cli/job_options.h"
#include "client/cli/server_options.h"

namespace offstage::cli {

// Prints what each holds, carrying on past one that fails. Returns whether all succeeded.
bool report_models(const std::vector<Input>& inputs, const JobOptions& options, const ServerOptions& server, bool json);

}  // namespace offstage::cli
