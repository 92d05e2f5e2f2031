// From a request's query, which has the command's options, and its body to a job.
#pragma once

#include <string>
#include <string_view>

#include "client/cli/job_options.h"
#include "client/cli/output_files.h"

namespace offstage::server::http {

// Everything here throws kInvalidJob.
class Query {
 public:
  explicit Query(std::string_view text);

  // The body is a model, a ZIP or a job's JSON.
  v1::RenderJob job_for(std::string body, std::string_view content_type);

  const cli::OutputOptions& output() const { return output_; }  // Once there is a job.

 private:
  cli::JobOptions options_;
  cli::OutputOptions output_;
  std::string name_ = "model";
};

}  // namespace offstage::server::http
