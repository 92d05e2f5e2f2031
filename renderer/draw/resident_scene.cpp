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
    const std::shared_ptr<const scene::Image> image(model, &model->images[which.second.image]);
    const auto acquire = [&, image, use = which.second, level = level, &texture = large_textures_[which]] {
      texture.resident = cache.acquire(image, use, level, user);
      texture.level = level;
      if (!texture.resident->empty()) texture.view = texture.resident->view(device, level);
    };
    if (cache.has(*image, which.second, level)) {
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

materials::Coverage ResidentScene::coverage(const Batch& batch) const {
  const std::optional<residency::ImageUse> use = materials::cut_out_of(batch.material(), *batch.primitive);
  if (!use) return materials::Coverage::kNone;
  const LargeTexture& texture = large_textures_.at({batch.piece->model, *use});
  if (texture.resident->empty()) return materials::Coverage::kNone;
  return texture.level == 0 ? materials::Coverage::kWhereMinified : materials::Coverage::kEverywhere;
}

void ResidentScene::bind(const materials::Key& key, const Batch& batch, gpu::Bindings& bindings) const {
  const auto view_of = [&](const residency::ImageUse& use) {
    const auto large = large_textures_.find({batch.piece->model, use});
    return large != large_textures_.end() ? large->second.view : models_[batch.piece->model]->texture(use).view();
  };
  materials::bind(key, batch.material(), *batch.primitive, view_of, bindings);
}

}  // namespace offstage::passes
