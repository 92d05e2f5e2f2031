// Hashes of what decides the GPU's work. Names, labels, file formats and the choice of frames are left out.
#pragma once

#include <map>
#include <string>

#include "offstage/v1/job.pb.h"

namespace offstage::server {

// Without its views. `contents` stands for each asset, by its name.
std::string job_key(const v1::RenderJob& job, const std::map<std::string, std::string>& contents);

std::string view_key(const std::string& job_key, v1::View view);

}  // namespace offstage::server
