// Smooths the path tracer's noisy light with an edge-avoiding a-trous wavelet (Dammertz et al. 2010), guided by
// normals, depth and the noise's own size (Schied et al. 2017).
#pragma once

#include "renderer/draw/pass_context.h"

namespace offstage::paths {

// How far from a pixel the filter looks, rounded up to whole groups of threads.
inline constexpr uint32_t kDenoiseReach = 40;

struct Noisy {
  gpu::TextureId light = 0;  // Over the albedo. In w, about how far off its luminance is.
  gpu::TextureId open = 0;   // The noisy part of the share that is left open.
};

// `guide` has the normal and the depth.
Noisy add_denoise(const passes::PassContext& context, const passes::View& view, Noisy noisy, gpu::TextureId guide);

}  // namespace offstage::paths
