// How fine a mip level of each large image a frame can show. A thumbnail then needs a sixteenth of its texels, or
// fewer. Cut-outs of any size are listed too, since a material's cutoff can change from frame to frame.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "renderer/draw/draw_list.h"

namespace offstage::passes {

// An index into PosedScene::models, and an image of that model.
using ModelImage = std::pair<uint32_t, residency::ImageUse>;
using TextureLevels = std::map<ModelImage, uint32_t>;

// The least length, in the mesh's units, that a pixel spans on the batch's pieces: those in view, or all.
double least_span(const scene::PosedScene& scene, const scene::Camera& camera, const DrawList& draws,
                  const Batch& batch, bool out_of_view_too);

// The finest level of one of the batch's images that a pixel of that span reads.
uint32_t level_for(const scene::Image& image, const scene::TextureRef& ref, const Batch& batch, double span,
                   float bias);

// It depends on the frame alone, never on what is cached. `detail` is the most that a raster pass reads of a batch.
TextureLevels texture_levels(const scene::PosedScene& scene, const scene::Camera& camera, const View& view,
                             const DrawList& draws, const std::function<materials::Detail(const Batch&)>& detail);

}  // namespace offstage::passes
