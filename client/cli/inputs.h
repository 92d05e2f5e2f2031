// The models and job files that a `render` command's operands stand for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/error.h"

namespace offstage::cli {

struct Input {
  std::filesystem::path path;
  std::filesystem::path subfolder;  // Where it lies within a folder that was given. Its outputs' names start with this.
  bool keeps_extension = false;     // In those names, since a model beside it differs only by having an earlier format.
  bool piped = false;               // The model comes from standard input, and the path is only its name.
  std::optional<Error> problem;     // Of a folder, among other operands, that gives no models.
};

// A folder stands for the models in it and its subfolders, in order of their names. One with none is an error.
// "-" is standard input.
std::vector<Input> find_inputs(const std::vector<std::string>& operands);

}  // namespace offstage::cli
