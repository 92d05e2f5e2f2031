#include "renderer/residency/uploads.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "common/thread_pool.h"
#include "renderer/gpu/device/command_list.h"
#include "renderer/residency/mipmaps.h"

namespace offstage::residency {
namespace {

// Textures go up in groups of about this size, so that a large model is never in staging memory all at once.
constexpr uint64_t kStagingBytes = 256 << 20;

bool holds_color(scene::Slot slot) {
  using enum scene::Slot;
  return slot == kBaseColor || slot == kEmissive || slot == kSpecularGlossiness || slot == kSpecularColor ||
         slot == kSheenColor;
}

// Records the copy of each mip, from staging memory that the caller fills before it submits.
std::vector<gpu::BufferRange> stage(gpu::CommandList& list, const gpu::Texture& texture) {
  std::vector<gpu::BufferRange> levels;
  for (uint32_t mip = 0; mip < texture.desc().mips; ++mip) {
    levels.push_back(list.allocate(gpu::footprint(texture.desc(), mip).size()));
    list.copy(levels.back(), texture, mip);
    list.barrier(texture, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE, mip);
  }
  return levels;
}

void write_rows(std::span<const std::byte> pixels, const gpu::Footprint& rows, const gpu::BufferRange& to) {
  for (std::size_t y = 0; y < rows.height; ++y) {
    std::memcpy(to.data() + y * rows.pitch, &pixels[y * rows.row_bytes], rows.row_bytes);
  }
}

struct StagedTexture {
  const scene::Image* image = nullptr;
  gpu::TextureDesc desc;
  std::vector<gpu::BufferRange> levels;

  void fill() const {
    scene::Image smaller;
    for (uint32_t mip = 0; mip < desc.mips; ++mip) {
      if (mip > 0) smaller = halve(mip == 1 ? *image : smaller, desc.format == DXGI_FORMAT_R8G8B8A8_UNORM_SRGB);
      write_rows(std::as_bytes(std::span(mip == 0 ? image->rgba : smaller.rgba)), gpu::footprint(desc, mip),
                 levels[mip]);
    }
  }
};

}  // namespace

ResidentModel::ResidentModel(gpu::Device& device, const scene::Model& model) {
  upload_geometry(device, model);
  upload_textures(device, model);
}

const gpu::Texture& ResidentModel::texture(int32_t image, scene::Slot slot) const {
  return *textures_.at({image, holds_color(slot)});
}

void ResidentModel::upload_geometry(gpu::Device& device, const scene::Model& model) {
  for (const scene::Primitive& primitive : model.primitives) {
    for (const auto bytes : attribute_bytes(primitive)) bytes_ += bytes.size();
    bytes_ += std::span(primitive.indices).size_bytes();
  }
  if (bytes_ == 0) return;
  buffer_ = std::make_unique<gpu::Buffer>(device, "geometry", bytes_, D3D12_HEAP_TYPE_DEFAULT);

  gpu::CommandList list(device, device.direct_queue());
  list.begin();
  const gpu::BufferRange staging = list.allocate(bytes_);
  uint64_t offset = 0;
  const auto place = [&](std::span<const std::byte> bytes) {
    std::ranges::copy(bytes, staging.data() + offset);
    return gpu::BufferRange{buffer_.get(), std::exchange(offset, offset + bytes.size()), bytes.size()};
  };
  for (const scene::Primitive& primitive : model.primitives) {
    Geometry& geometry = geometry_.emplace_back();
    std::ranges::transform(attribute_bytes(primitive), geometry.attributes.begin(), place);
    geometry.indices = place(std::as_bytes(std::span(primitive.indices)));
  }
  // Direct3D would promote and decay the buffer by itself, but vkd3d needs the barriers.
  list.barrier(*buffer_, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_COPY_DEST);
  list.copy(staging, gpu::BufferRange{.buffer = buffer_.get(), .size = bytes_});
  list.barrier(*buffer_, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_COMMON);
  device.wait(list.submit());
}

void ResidentModel::upload_textures(gpu::Device& device, const scene::Model& model) {
  for (const scene::Material& material : model.materials) {
    for (std::size_t slot = 0; slot < scene::kSlotCount; ++slot) {
      const scene::TextureRef& ref = material.textures[slot];
      if (ref.present()) textures_.try_emplace({ref.image, holds_color(static_cast<scene::Slot>(slot))});
    }
  }
  for (auto entry = textures_.begin(); entry != textures_.end();) {
    gpu::CommandList list(device, device.direct_queue());
    list.begin();
    std::vector<StagedTexture> group;
    for (const uint64_t start = bytes_; entry != textures_.end() && bytes_ - start < kStagingBytes; ++entry) {
      const auto [index, srgb] = entry->first;
      const scene::Image& image = model.images[index];
      const gpu::TextureDesc desc{.width = image.width,
                                  .height = image.height,
                                  .format = srgb ? DXGI_FORMAT_R8G8B8A8_UNORM_SRGB : DXGI_FORMAT_R8G8B8A8_UNORM,
                                  .mips = static_cast<uint32_t>(std::bit_width(std::max(image.width, image.height)))};
      entry->second =
          std::make_unique<gpu::Texture>(device, fmt::format("image {}", index), desc, D3D12_RESOURCE_STATE_COPY_DEST);
      group.push_back({&image, desc, stage(list, *entry->second)});
      bytes_ += gpu::texture_bytes(desc);
    }
    parallel_for(group.size(), [&](std::size_t i) { group[i].fill(); });
    device.wait(list.submit());
  }
}

ResidentImage::ResidentImage(gpu::Device& device, const scene::HalfImage& image)
    : texture_(device, "half-float image",
               {.width = image.width, .height = image.height, .format = DXGI_FORMAT_R16G16B16A16_FLOAT},
               D3D12_RESOURCE_STATE_COPY_DEST) {
  gpu::CommandList list(device, device.direct_queue());
  list.begin();
  write_rows(std::as_bytes(std::span(image.rgba)), gpu::footprint(texture_.desc()), stage(list, texture_).front());
  device.wait(list.submit());
}

}  // namespace offstage::residency
