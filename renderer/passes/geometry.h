// Depth, normals and ids: one sample at each pixel's centre, never resolved or jittered.
#pragma once

#include <optional>

#include "renderer/draw/pass_context.h"

namespace offstage::passes {

// Those that are wanted.
struct GeometryTargets {
  std::optional<gpu::TextureId> depth;   // R32_FLOAT: metres along the view axis.
  std::optional<gpu::TextureId> normal;  // R16G16B16A16_SNORM.
  std::optional<gpu::TextureId> id;      // R32_UINT.
};

GeometryTargets add_geometry(const PassContext& context, const scene::Outputs& wanted);

}  // namespace offstage::passes
