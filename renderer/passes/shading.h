// The passes that shade meshes.
#pragma once

#include <optional>
#include <span>

#include "renderer/passes/canvas.h"
#include "renderer/passes/shadows.h"

namespace offstage::passes {

struct ScreenOcclusion {
  gpu::TextureId blocked = 0;
  gpu::TextureId depth = 0;  // Of the surfaces that it was computed for.
};

struct ShadingInputs {
  View view;
  std::optional<ShadowAtlas> light_shadows;
  std::optional<ShadowAtlas> environment_shadows;
  std::optional<ScreenOcclusion> screen_occlusion;
  std::optional<gpu::TextureId> backdrop;  // For batches that transmit.
};

// `pass` is one of the canvas's.
void add_shading(const Stage& stage, const Canvas& canvas, plan::Pass pass, std::span<const Batch> batches,
                 const ShadingInputs& inputs);

}  // namespace offstage::passes
