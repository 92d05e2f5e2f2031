// How fine a mip level of each large image a frame can show. A thumbnail then needs a sixteenth of its texels, or
// fewer. Cut-outs of any size are listed too, since a material's cutoff can change from frame to frame.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "renderer/draw/draw_list.h"

namespace offstage::passes {

// An index into PosedScene::models, and an image of that model.
using ModelImage = std::pair<uint32_t, residency::ImageUse>;
using TextureLevels = std::map<ModelImage, uint32_t>;

// It depends on the frame alone, never on what is cached. `detail` is the most that a pass reads of the pieces in view.
TextureLevels texture_levels(const scene::PosedScene& scene, const scene::Camera& camera, const View& view,
                             const DrawList& draws, materials::Detail detail);

}  // namespace offstage::passes
