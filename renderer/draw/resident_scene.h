// One frame's geometry, textures, instances and materials on the GPU. Passes of either queue can read them.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "renderer/draw/texture_levels.h"
#include "renderer/gpu/device/mirror.h"
#include "renderer/residency/cache.h"

namespace offstage::passes {

class ResidentScene {
 public:
  // Uploads the models and textures that the cache lacks, and holds them all.
  ResidentScene(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                const scene::PosedScene& scene, const DrawList& draws, const TextureLevels& levels);

  // Brings the mirror up to date with the tables and the deformed vertices, and returns how many bytes that took. What
  // follows refers to it, until the next call.
  uint64_t move_into(gpu::Mirror& mirror);
  // Or the caller puts them in a buffer, at a multiple of 256 bytes.
  gpu::Mirror::Content content() const { return {table_bytes_, deformed_bytes_}; }
  void find_at(const gpu::Buffer& buffer, uint64_t offset);

  residency::Geometry geometry(const scene::Piece& piece) const;
  gpu::BufferRange instances() const { return in_mirror(instances_); }
  gpu::BufferRange materials() const { return in_mirror(materials_); }  // A Record for each of the draw list's.

  // For shaders that fetch vertices themselves, as mesh_buffers.hlsli declares them.
  struct Tables {
    gpu::View instances;
    gpu::View materials;
    gpu::View meshes;
    gpu::View deformed;
  };
  const Tables& tables();
  const gpu::View& raw_view_of(const gpu::BufferRange& vertices, const scene::Piece& piece);
  bool fits_in_views() const;  // Otherwise those two may not be called.

  uint64_t mirrored_bytes() const { return size_; }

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

  void acquire_textures(residency::Cache& cache, const residency::User& user, const scene::PosedScene& scene,
                        const TextureLevels& levels);
  void lay_out(const DrawList& draws);
  gpu::BufferRange place(uint64_t bytes);
  gpu::BufferRange in_mirror(const gpu::BufferRange& placed) const {
    return {mirror_, start_ + placed.offset, placed.size};
  }

  gpu::Device& device_;
  std::vector<std::shared_ptr<const residency::ResidentModel>> models_;
  std::map<ModelImage, LargeTexture> large_textures_;

  // Places in whichever mirror it is in.
  uint64_t size_ = 0;
  gpu::BufferRange materials_;
  gpu::BufferRange instances_;
  gpu::BufferRange meshes_;
  std::map<const scene::Deformed*, std::array<gpu::BufferRange, residency::kAttributeCount>> deformed_;

  std::vector<std::byte> table_bytes_;
  std::vector<gpu::Mirror::Fixed> deformed_bytes_;
  const gpu::Buffer* mirror_ = nullptr;
  uint64_t start_ = 0;
  std::optional<Tables> tables_;
};

}  // namespace offstage::passes
