#include "renderer/rays/texel_heap.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/thread_pool.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/gpu/device/upload_lists.h"
#include "renderer/gpu/pipeline/variant.h"
#include "renderer/rays/copy_texels.hlsl.h"

namespace offstage::rays {
namespace {

constexpr uint64_t kMostTexels = 1 << 27;
constexpr uint64_t kFirstTexel = 4;

// Room for a level and all smaller ones, by a formula that needs no loop. texels.hlsli has the same.
uint32_t room_from(const HeapImage& image, uint32_t level) {
  return ((4 * ((image.width * image.height) >> (2 * level))) / 3) + (2 * ((image.width + image.height) >> level)) +
         (4 * (15 - level));
}

struct Source {
  std::shared_ptr<const scene::Model> model;  // Null unless the image is packed with it.
  std::shared_ptr<const scene::Image> image;
  residency::ImageUse use;
  uint32_t level = 0;
  std::shared_ptr<const void> holder;
  gpu::View view;  // Of nothing, for a cut-out that needs no texture.

  HeapImage sized() const {
    return {
        .width = std::max(image->width >> level, 1U), .height = std::max(image->height >> level, 1U), .level = level};
  }
};

uint64_t texels_of(const std::vector<Source>& sources) {
  uint64_t sum = kFirstTexel;
  for (const Source& source : sources) sum += room_from(source.sized(), 0);
  return sum;
}

void fit(std::vector<Source>& sources) {
  for (uint32_t side = 8192; side > 0 && texels_of(sources) > kMostTexels; side /= 2) {
    for (Source& source : sources) {
      while (std::max(source.sized().width, source.sized().height) > side) ++source.level;
    }
  }
}

void acquire(gpu::Device& device, residency::Cache& cache, const residency::User& user, Source& source) {
  if (source.model && source.use.cutoff == 0) {
    const auto model = cache.acquire(source.model, user);
    source.holder = model;
    source.view = model->texture(source.use).view_from(device, source.level);
    return;
  }
  const auto texture = cache.acquire(source.image, source.use, source.level, user);
  source.holder = texture;
  if (!texture->empty()) source.view = texture->view(device, source.level);
}

void copy(gpu::CommandList& list, const Source& source, const HeapImage& image, const gpu::View& heap) {
  gpu::Variant variant{shaders::kCopyTexels};
  variant.texture("SOURCE", source.view);
  variant.storage("HEAP", heap);
  for (uint32_t level = 0; std::max(image.width, image.height) >> level > 0; ++level) {
    const glm::uvec2 size = glm::max(glm::uvec2(image.width, image.height) >> level, 1U);
    const uint32_t first = image.first + room_from(image, 0) - room_from(image, level);
    variant.bindings.constants[1] =
        list.constants(std::array{size.x, size.y, level, first, source.use.srgb ? 1U : 0U, 0U, 0U, 0U});
    variant.dispatch(list, {.width = size.x, .height = size.y});
    list.writes_sparsely(*heap.resource);
  }
}

TexelHeap make_heap(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                    std::vector<Source> sources) {
  fit(sources);
  parallel_for(sources.size(), [&](std::size_t i) { acquire(device, cache, user, sources[i]); });
  const uint64_t bytes = sizeof(uint32_t) * texels_of(sources);
  const MemoryGate::Reservation room = cache.reserve(bytes / 2, "copying textures for rays to read", user);
  TexelHeap heap{.buffer = std::make_unique<gpu::Buffer>(device, "texel heap", bytes, D3D12_HEAP_TYPE_DEFAULT, true)};
  const gpu::BufferRange whole{heap.buffer.get(), 0, bytes};
  heap.view = gpu::raw_view(device, whole);
  const gpu::View target = gpu::raw_target(device, whole);

  std::unique_ptr<gpu::CommandList> list = device.upload_lists().begin();
  list->barrier(*heap.buffer, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
  list->writes_sparsely(*heap.buffer);
  uint32_t end = kFirstTexel;
  for (const Source& source : sources) {
    HeapImage& image = heap.images.emplace_back(source.sized());
    if (source.view.resource == nullptr) continue;
    image.first = std::exchange(end, end + room_from(image, 0));
    copy(*list, source, image, target);
  }
  list->barrier(*heap.buffer, D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_COMMON);
  device.upload_lists().finish(std::move(list));
  return heap;
}

}  // namespace

std::shared_ptr<const TexelHeap> acquire_heap(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                                              const scene::PosedScene& scene, const passes::TextureLevels& levels) {
  residency::Recipe recipe{.text = "texels", .sources = {scene.models.begin(), scene.models.end()}, .passing = true};
  recipe.sources.insert(recipe.sources.end(), scene.pictures.begin(), scene.pictures.end());
  std::vector<Source> sources;
  for (const auto& [which, level] : levels) {
    const auto& [model, use] = which;
    sources.push_back({.model = scene.is_packed(model, use.image) ? scene.models[model] : nullptr,
                       .image = scene.image_of(model, use.image),
                       .use = use,
                       .level = level});
    recipe.add(sources.back().image.get(), use.srgb, use.cutoff, level);
  }
  return cache.derive<TexelHeap>(recipe, user, [&] { return make_heap(device, cache, user, sources); });
}

}  // namespace offstage::rays
