// Lets a shader of any stage and queue call load_triangle() and surface_at(), of mesh_triangle.hlsli.
#pragma once

#include "renderer/draw/resident_scene.h"
#include "renderer/gpu/pipeline/variant.h"

namespace offstage::passes {

// Only what mesh_buffers.hlsli declares: the vertices that a material of this key reads.
void add_mesh_buffers(gpu::Variant& variant, ResidentScene& scene, const Batch& batch, const materials::Key& key,
                      bool normals);

// For the instances of the batch, and of any other in its bin. Add the variant's own bindings first.
void add_triangle_source(gpu::Variant& variant, ResidentScene& scene, const Batch& batch);

}  // namespace offstage::passes
