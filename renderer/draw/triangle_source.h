// Lets a shader of any stage and queue call load_triangle() and surface_at(), of triangle.hlsli, on one batch.
#pragma once

#include "renderer/draw/resident_scene.h"
#include "renderer/gpu/pipeline/variant.h"

namespace offstage::passes {

// The shader's `material` is then Batch::material_index. Add the variant's own bindings first.
void add_triangle_source(gpu::Variant& variant, gpu::CommandList& list, ResidentScene& scene, const Batch& batch);

}  // namespace offstage::passes
