// What one of a job's objects holds, for Inspect.
#pragma once

#include <cstddef>
#include <vector>

#include "offstage/v1/model.pb.h"
#include "server/job/job.h"

namespace offstage::server {

// `name` is the model's in the job.
v1::ModelInfo describe_model(const Job& job, uint32_t object, const std::string& name);

// Into messages of about this size, which merge back into it.
std::vector<v1::ModelInfo> split_info(v1::ModelInfo info, std::size_t message_bytes = kMessageBytes / 2);

}  // namespace offstage::server
