// Depth, normals and ids: one sample at each pixel's centre, never resolved or jittered.
#pragma once

#include "renderer/passes/stage.h"

namespace offstage::passes {

struct GeometryWanted {
  bool depth = false;
  bool normal = false;
  bool id = false;
  scene::Translucency translucency = scene::Translucency::kIgnored;
};

// Those that were not wanted are never allocated.
struct GeometryTargets {
  gpu::TextureId depth = 0;   // R32_FLOAT: metres along the view axis.
  gpu::TextureId normal = 0;  // R16G16B16A16_SNORM.
  gpu::TextureId id = 0;      // R32_UINT.
};

GeometryTargets add_geometry(const Stage& stage, const GeometryWanted& wanted);

}  // namespace offstage::passes
