// From options to a job, and from a camera back to options.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/command.h"
#include "offstage/v1/job.pb.h"

namespace offstage::cli {

// The options that it hands out refer to it, so it must outlive them and stay in place.
class JobOptions {
 public:
  // Camera, light and look, models, and time: everything that decides a picture.
  std::vector<OptionGroup> picture_options();
  std::vector<Option> model_options();  // One of those groups.
  // Which frames and outputs come back.
  std::vector<Option> output_options();
  Option allow_read_option();

  // Loads a model or a job file, and makes the changes that the options ask for.
  v1::RenderJob job_for(const std::filesystem::path& input) const;
  v1::RenderJob changed(v1::RenderJob job) const;

  const std::vector<std::filesystem::path>& readable_folders() const { return readable_folders_; }

  struct Edit {
    const char* names;
    const char* value;
    std::string help;
    void (*apply)(v1::RenderJob& job, const std::string& text);
    const char* decides = "";  // Two options that decide the same thing cannot be given together.
  };

 private:
  std::vector<Option> bind(const std::vector<Edit>& edits);

  std::vector<std::pair<Edit, std::string>> given_;
  std::vector<std::filesystem::path> readable_folders_;
};

// Arguments that give `offstage render` this camera, each as one word such as "--orbit=30,70,2.5".
std::vector<std::string> camera_arguments(const v1::Camera& camera);

}  // namespace offstage::cli
