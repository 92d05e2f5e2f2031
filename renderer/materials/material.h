// Specialises a mesh shader for one material, so that it pays only for the features and textures in use.
#pragma once

#include "renderer/gpu/pipeline/variant.h"
#include "renderer/residency/uploads.h"
#include "renderer/scene/material.h"

namespace offstage::passes {

// How much of a material a pass needs.
enum class Detail : uint8_t {
  kSolid,     // Nothing: the surface has no holes.
  kCoverage,  // Its alpha.
  kColor,     // Its colour, emission and roughness.
  kShaded,
};

bool transmits(const scene::Material& material);

// Which vertex attributes the variant reads besides the position, if the primitive has them.
struct AttributeUse {
  bool tangent = false;
  std::array<bool, 2> uv{};
};

// Adds the defines, textures, samplers and constants that material.hlsli expects.
// With kCoverage, what has less alpha than `cutoff` is a hole.
AttributeUse add_material(gpu::Variant& variant, gpu::CommandList& list, const scene::Material& material,
                          const residency::ResidentModel& model, Detail detail, float cutoff);

}  // namespace offstage::passes
