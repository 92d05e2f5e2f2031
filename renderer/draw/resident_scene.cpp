#include "renderer/draw/resident_scene.h"

#include <cstring>

#include "common/thread_pool.h"
#include "renderer/materials/record.h"

namespace offstage::passes {

ResidentScene::ResidentScene(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                             const scene::PosedScene& scene, const DrawList& draws, const TextureLevels& levels)
    : draws_(draws) {
  for (const auto& model : scene.models) models_.push_back(cache.acquire(model, user));

  std::vector<std::function<void()>> to_decode;
  for (const auto& [which, level] : levels) {
    const std::shared_ptr<const scene::Model>& model = scene.models[which.first];
    const std::shared_ptr<const scene::Image> image(model, &model->images[which.second.first]);
    const auto acquire = [&, image, srgb = which.second.second, level = level, &texture = large_textures_[which]] {
      texture.resident = cache.acquire(image, srgb, level, user);
      texture.view = texture.resident->view(device, level);
    };
    if (cache.has(*image, which.second.second, level)) {
      acquire();
    } else {
      to_decode.emplace_back(acquire);
    }
  }
  parallel_for(to_decode.size(), [&](std::size_t i) { to_decode[i](); });
}

const residency::Geometry& ResidentScene::geometry(gpu::CommandList& list, const scene::Piece& piece) {
  const residency::Geometry& rest = models_[piece.model]->geometry(piece.primitive);
  if (!piece.deformed) return rest;
  const auto [entry, is_new] = deformed_.try_emplace(piece.deformed.get(), rest);
  const auto moved = residency::attribute_bytes(*piece.deformed);
  for (std::size_t i = 0; is_new && i < moved.size(); ++i) {
    if (!moved[i].empty()) entry->second.attributes[i] = list.upload(moved[i]);
  }
  return entry->second;
}

gpu::BufferRange ResidentScene::instances(gpu::CommandList& list) {
  if (instances_.buffer == nullptr) instances_ = list.upload(std::as_bytes(draws_.instances()));
  return instances_;
}

gpu::BufferRange ResidentScene::materials(gpu::CommandList& list) {
  if (materials_.buffer != nullptr) return materials_;
  materials_ = list.allocate(draws_.materials().size() * sizeof(materials::Record));
  for (std::size_t i = 0; i < draws_.materials().size(); ++i) {
    const materials::Record record = materials::record_of(*draws_.materials()[i]);
    std::memcpy(materials_.data() + i * sizeof record, record.data(), sizeof record);
  }
  return materials_;
}

void ResidentScene::start_recording() {
  instances_ = materials_ = {};
  deformed_.clear();
}

void ResidentScene::bind(const materials::Key& key, const Batch& batch, gpu::Bindings& bindings) const {
  const auto view_of = [&](const residency::ImageUse& use) {
    const auto large = large_textures_.find({batch.piece->model, use});
    return large != large_textures_.end() ? large->second.view : models_[batch.piece->model]->texture(use).view();
  };
  materials::bind(key, batch.material(), view_of, bindings);
}

}  // namespace offstage::passes
