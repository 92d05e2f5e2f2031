// The textures that a frame's rays read, copied into one buffer, since a shader here cannot choose among textures.
#pragma once

#include <memory>
#include <vector>

#include "renderer/draw/texture_levels.h"
#include "renderer/residency/cache.h"

namespace offstage::rays {

// An image from one level down, as texels.hlsli finds it.
struct HeapImage {
  uint32_t first = 0;  // 0 for a cut-out that needs no texture.
  uint32_t width = 1;
  uint32_t height = 1;
  uint32_t level = 0;
};

struct TexelHeap {
  std::vector<HeapImage> images;  // In the order of the levels that were asked for.
  std::unique_ptr<gpu::Buffer> buffer;
  gpu::View view;

  uint64_t bytes() const { return buffer->size(); }
};

// Beyond 2^27 texels in all, the largest images lose their finest levels.
std::shared_ptr<const TexelHeap> acquire_heap(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                                              const scene::PosedScene& scene, const passes::TextureLevels& levels);

}  // namespace offstage::rays
