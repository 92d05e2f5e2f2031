// Jobs from files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "offstage/v1/job.pb.h"

namespace offstage::client {

// Whether the name ends in ".json", in any letter case.
bool is_job_file(const std::filesystem::path& path);

// Reads a job file, with its paths resolved against its folder; for any other file, makes a job of that one model.
// A mistake throws kInvalidJob, naming the file, the field and what was expected.
v1::RenderJob load_job(const std::filesystem::path& path);

// A model, an environment or a picture that a job names by its path.
struct JobPath {
  std::string field;  // Such as "objects[2].model".
  std::string& path;
  bool is_model = false;
  bool is_environment = false;
};

// Skips built-in environments, and names whose content is already in the job's assets.
void for_each_path(v1::RenderJob& job, const std::function<void(const JobPath&)>& visit);

}  // namespace offstage::client
