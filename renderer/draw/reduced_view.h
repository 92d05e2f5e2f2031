// The whole picture at a lower resolution, for light that changes slowly across it.
#pragma once

#include <string>

#include "renderer/draw/pass_context.h"

namespace offstage::passes {

// The least step that leaves no more pixels than a square of this side has.
uint32_t step_for(const scene::Camera& camera, uint32_t side);

// Its area holds the picture's, and two texels more.
View reduced_view(const PassContext& whole, uint32_t step);

gpu::TextureId create_storage(const PassContext& context, const View& view, const std::string& name,
                              DXGI_FORMAT format);

}  // namespace offstage::passes
