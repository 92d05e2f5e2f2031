// The models and job files that a `render` command's operands stand for.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace offstage::cli {

struct Input {
  std::filesystem::path path;
  std::filesystem::path subfolder;  // Where it lies within a folder that was given. Its outputs' names start with this.
};

// A folder stands for the models in it and its subfolders, in order of their names. One with none is an error.
std::vector<Input> find_inputs(const std::vector<std::string>& operands);

}  // namespace offstage::cli
