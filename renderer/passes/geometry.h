// The outputs that have one sample at each pixel's centre, never resolved or jittered, such as depth, normals and ids.
#pragma once

#include <vector>

#include "renderer/draw/pass_context.h"
#include "renderer/outputs/table.h"

namespace offstage::passes {

// The texture that holds an output.
struct Product {
  const outputs::Kind* kind = nullptr;
  gpu::TextureId texture = 0;
};

// The most that the pass reads of an opaque material.
materials::Detail geometry_detail(const outputs::Wanted& wanted);

// Of those that are wanted. With none, there is no pass.
std::vector<Product> add_geometry(const PassContext& context, const outputs::Wanted& wanted);

}  // namespace offstage::passes
