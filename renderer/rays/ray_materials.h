// The materials of a frame as rays read them. One shader must serve whatever a ray hits, so it has every layer and map
// that any of them has, and a material's record switches off those that it lacks.
#pragma once

#include <string>
#include <vector>

#include "renderer/rays/needs.h"
#include "renderer/rays/texel_heap.h"
#include "renderer/rays/tree.h"

namespace offstage::rays {

// How fine a level of each image rays need. Occlusion takes only a rough idea of an obstacle's colour.
passes::TextureLevels heap_levels(const scene::PosedScene& scene, const scene::Camera& camera, const passes::View& view,
                                  const passes::DrawList& draws, const Needs& needs);

// A materials::Record whose texture transforms have their places in the heap in w, and one more row for a cut-out.
void append_record(std::vector<Row>& rows, const passes::Batch& batch,
                   const std::map<passes::ModelImage, HeapImage>& images);

// The HLSL that names each slot's number, for sketch.hlsli.
const std::string& slot_macros();

// The HLSL that specialises ray_surface.hlsli for the batches that rays shade.
std::string surface_macros(const passes::DrawList& draws, const Needs& needs);

}  // namespace offstage::rays
