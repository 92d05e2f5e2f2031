// The attachments that the colour passes share.
#pragma once

#include <optional>

#include "renderer/draw/pass_context.h"

namespace offstage::passes {

struct Canvas {
  gpu::TextureId color = 0;  // Premultiplied.
  gpu::TextureId depth = 0;
  std::optional<gpu::TextureId> unlit_share;
  bool linear = false;  // Else colour is on the curve of view.hlsli, ready for a plain RESOLVE.

  plan::Pass pass(const std::string& name) const {
    plan::Pass pass{.name = name, .colors = {{color}}, .depth = plan::DepthAttachment{depth}};
    if (unlit_share) pass.colors.push_back({*unlit_share});
    return pass;
  }

  // For a shader that returns ColorTargets.
  gpu::Variant variant(const gpu::Shader& shader) const {
    gpu::Variant variant{shader};
    variant.flag("LINEAR_SAMPLES", linear);
    variant.flag("UNLIT_SHARE", unlit_share.has_value());
    return variant;
  }
};

}  // namespace offstage::passes
