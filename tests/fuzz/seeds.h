// Small, valid inputs that between them use every format and feature.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "renderer/import/import.h"

namespace offstage::test {

inline constexpr std::string_view kNextFile = "\n--- ";

// Of a model seed, or a change to one. The main file is "model".
import::Files split_files(std::string_view input);

std::vector<std::string> model_seeds();
std::vector<std::string> picture_seeds();

// With a skin, a morph target, every kind of animation channel, textures, variants, instances, cameras and a light.
scene::Model model_with_everything();

}  // namespace offstage::test
