// High quality: paths traced on the compute queue, a few for each pixel at a time, and then denoised.
#pragma once

#include <optional>

#include "renderer/passes/film.h"
#include "renderer/passes/lighting.h"

namespace offstage::paths {

struct Exposure {
  uint32_t paths = 1;  // Through each pixel.
  bool unlit_share = false;
  bool linear = false;
  std::optional<passes::Film> lines;  // And points, which no ray can hit. They are laid over the picture.
};

passes::Film add_paths(const passes::PassContext& context, const passes::Illumination& light, const Exposure& exposure);

}  // namespace offstage::paths
