// The rectangle outside which a picture is only background. Clearing, resolving, developing and reading back the rest
// would cost more than shading a small model.
#pragma once

#include "renderer/draw/draw_list.h"

namespace offstage::passes {

// Never empty. Where it stops short of the picture's edge, it ends in a few blank pixels.
gpu::Rect covered_area(const scene::PosedScene& scene, const scene::Camera& camera, const scene::Lighting& lighting,
                       const scene::Look& look, const View& view, const DrawList& draws);

}  // namespace offstage::passes
