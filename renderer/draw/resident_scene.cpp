#include "renderer/draw/resident_scene.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/thread_pool.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/materials/record.h"

namespace offstage::passes {
namespace {

// A batch, as mesh_buffers.hlsli reads it: where its data starts, in bytes, in the model's buffer or in the mirror.
struct Mesh {
  uint32_t material = 0;
  uint32_t indices = 0;
  std::array<uint32_t, residency::kAttributeCount> attributes{};
  uint32_t radii = 0;
};
static_assert(sizeof(Mesh) == 60);

}  // namespace

ResidentScene::ResidentScene(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                             const scene::PosedScene& scene, const DrawList& draws, const TextureLevels& levels)
    : device_(device) {
  for (const auto& model : scene.models) models_.push_back(cache.acquire(model, user));
  acquire_textures(cache, user, scene, levels);
  lay_out(draws);
}

void ResidentScene::acquire_textures(residency::Cache& cache, const residency::User& user,
                                     const scene::PosedScene& scene, const TextureLevels& levels) {
  std::vector<std::function<void()>> to_decode;
  for (const auto& [which, level] : levels) {
    const std::shared_ptr<const scene::Image> image = scene.image_of(which.first, which.second.image);
    const auto acquire = [&, image, use = which.second, level = level, &texture = large_textures_[which]] {
      texture.resident = cache.acquire(image, use, level, user);
      texture.level = level;
      if (!texture.resident->empty()) texture.view = texture.resident->view(device_, level);
    };
    if (cache.has(*image, which.second, level)) {
      acquire();
    } else {
      to_decode.emplace_back(acquire);
    }
  }
  parallel_for(to_decode.size(), [&](std::size_t i) { to_decode[i](); });
}

gpu::BufferRange ResidentScene::place(uint64_t bytes) {
  constexpr uint64_t kAlignment = D3D12_RAW_UAV_SRV_BYTE_ALIGNMENT;
  return {.offset = std::exchange(size_, size_ + ((bytes + kAlignment - 1) / kAlignment * kAlignment)), .size = bytes};
}

void ResidentScene::lay_out(const DrawList& draws) {
  materials_ = place(draws.materials().size() * sizeof(materials::Record));  // First, since they are also constants.
  instances_ = place(draws.instances().size_bytes());
  meshes_ = place(draws.all().size() * sizeof(Mesh));
  table_bytes_.resize(size_);
  const auto write = [&](const gpu::BufferRange& table, std::size_t index, const auto& row) {
    std::memcpy(&table_bytes_[table.offset + (index * sizeof row)], &row, sizeof row);
  };
  for (std::size_t i = 0; i < draws.materials().size(); ++i) {
    write(materials_, i, materials::record_of(*draws.materials()[i]));
  }
  for (const Instance& instance : draws.instances()) write(instances_, instance.index, instance);

  std::vector<const Batch*> in_order(draws.all().size());
  for (const Batch& batch : draws.all()) in_order[batch.index] = &batch;
  for (const Batch* batch : in_order) {
    const std::shared_ptr<const scene::Deformed>& deformed = batch->piece->deformed;
    if (deformed && !deformed_.contains(deformed.get())) {
      std::ranges::transform(residency::attribute_bytes(*deformed), deformed_[deformed.get()].begin(), [&](auto bytes) {
        if (!bytes.empty()) deformed_bytes_.push_back({size_, bytes, deformed});
        return place(bytes.size());
      });
    }
    const residency::Geometry ranges = geometry(*batch->piece);
    Mesh mesh{.material = batch->material_index,
              .indices = static_cast<uint32_t>(ranges.indices.offset),
              .radii = static_cast<uint32_t>(ranges.radii.offset)};
    std::ranges::transform(ranges.attributes, mesh.attributes.begin(),
                           [](const gpu::BufferRange& range) { return static_cast<uint32_t>(range.offset); });
    write(meshes_, batch->index, mesh);
  }
}

uint64_t ResidentScene::move_into(gpu::Mirror& mirror) {
  const uint64_t sent = mirror.update(table_bytes_, deformed_bytes_);
  find_at(mirror.buffer(), 0);
  return sent;
}

void ResidentScene::find_at(const gpu::Buffer& buffer, uint64_t offset) {
  mirror_ = &buffer;
  start_ = offset;
  tables_.reset();
}

residency::Geometry ResidentScene::geometry(const scene::Piece& piece) const {
  residency::Geometry geometry = models_[piece.model]->geometry(piece.primitive);
  if (!piece.deformed) return geometry;
  const auto& moved = deformed_.at(piece.deformed.get());
  for (std::size_t i = 0; i < moved.size(); ++i) {
    if (moved[i].size > 0) geometry.attributes[i] = in_mirror(moved[i]);
  }
  return geometry;
}

const ResidentScene::Tables& ResidentScene::tables() {
  if (!tables_) {
    tables_ = {.instances = gpu::uint4_view(device_, instances()),
               .materials = gpu::float4_view(device_, materials()),
               .meshes = gpu::raw_view(device_, in_mirror(meshes_)),
               .deformed = gpu::raw_view(device_, in_mirror({.size = size_}))};
  }
  return *tables_;
}

const gpu::View& ResidentScene::raw_view_of(const gpu::BufferRange& vertices, const scene::Piece& piece) {
  return vertices.buffer == mirror_ ? tables().deformed : models_[piece.model]->raw_geometry();
}

bool ResidentScene::fits_in_views() const {
  return size_ <= gpu::kMostRawBytes &&
         std::ranges::all_of(models_, [](const auto& model) { return model->fits_in_a_view(); });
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
  const materials::Sources sources = materials::sources_of(key, batch.material(), *batch.primitive);
  for (const residency::ImageUse& image : sources.images) bindings.textures.push_back(view_of(image));
  if (key.coverage != materials::Coverage::kNone) bindings.textures.push_back(view_of(sources.cut_out.value()));
  bindings.samplers.insert(bindings.samplers.end(), sources.samplers.begin(), sources.samplers.end());
}

}  // namespace offstage::passes
