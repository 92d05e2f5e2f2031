// Where a pixel's samples lie, for shaders that work on them one by one.
#pragma once

#include "renderer/gpu/pipeline/variant.h"

namespace offstage::passes {

// It defines SAMPLES, and EACH_SAMPLE(DO) as DO(number, x, y) for each, in sixteenths of a pixel from its centre.
gpu::Variant sampled_variant(const gpu::Shader& shader, uint32_t samples);

}  // namespace offstage::passes
