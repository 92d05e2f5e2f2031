// One frame's geometry, textures, instances and materials on the GPU. Passes of either queue can read them.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "renderer/draw/texture_levels.h"
#include "renderer/residency/cache.h"

namespace offstage::passes {

class ResidentScene {
 public:
  // Uploads what the cache lacks, and holds it all.
  ResidentScene(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                const scene::PosedScene& scene, const DrawList& draws, const TextureLevels& levels);

  // What these three give is uploaded through the first list that asks, and lasts until the frame is recorded again.
  const residency::Geometry& geometry(gpu::CommandList& list, const scene::Piece& piece);
  gpu::BufferRange instances(gpu::CommandList& list);
  gpu::BufferRange materials(gpu::CommandList& list);  // A Record for each of the draw list's.
  void start_recording();

  // For the key of a pass that wants to know how much of each pixel a cut-out covers.
  materials::Coverage coverage(const Batch& batch) const;

  // Appends the textures and samplers that the key's shader reads.
  void bind(const materials::Key& key, const Batch& batch, gpu::Bindings& bindings) const;

 private:
  struct LargeTexture {
    std::shared_ptr<const residency::ResidentTexture> resident;
    gpu::View view;
    uint32_t level = 0;
  };

  const DrawList& draws_;
  std::vector<std::shared_ptr<const residency::ResidentModel>> models_;
  std::map<ModelImage, LargeTexture> large_textures_;
  gpu::BufferRange instances_;
  gpu::BufferRange materials_;
  std::map<const scene::Deformed*, residency::Geometry> deformed_;
};

}  // namespace offstage::passes
