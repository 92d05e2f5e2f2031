#include "renderer/residency/uploads.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "common/thread_pool.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/gpu/device/upload_lists.h"
#include "renderer/scene/mipmaps.h"

namespace offstage::residency {
namespace {

// Textures go up in groups of about this size, so that a large model is never in staging memory all at once.
constexpr uint64_t kStagingBytes = 64 << 20;

// The least that a driver gives a resource.
constexpr uint64_t kPageBytes = 4096;

uint64_t geometry_bytes(const scene::Model& model) {
  uint64_t sum = 0;
  for (const scene::Primitive& primitive : model.primitives) {
    for (const auto bytes : attribute_bytes(primitive)) sum += bytes.size();
    sum += std::span(primitive.indices).size_bytes() + std::span(primitive.radii).size_bytes();
  }
  return sum;
}

std::set<ImageUse> small_images(const scene::Model& model) {
  std::set<ImageUse> uses;
  for (const scene::Material& material : model.materials) {
    for (std::size_t slot = 0; slot < scene::kSlotCount; ++slot) {
      const scene::TextureRef& ref = material.textures[slot];
      if (ref.present() && !model.images[ref.image].large()) uses.insert({ref.image, scene::kSlots[slot].srgb});
    }
  }
  return uses;
}

gpu::TextureDesc mipped(uint32_t width, uint32_t height, bool srgb) {
  return {.width = width,
          .height = height,
          .format = srgb ? DXGI_FORMAT_R8G8B8A8_UNORM_SRGB : DXGI_FORMAT_R8G8B8A8_UNORM,
          .mips = static_cast<uint32_t>(std::bit_width(std::max(width, height))),
          .shared = true};
}

// Records the copy of each mip, from staging memory that the caller fills before it submits.
std::vector<gpu::BufferRange> stage(gpu::CommandList& list, const gpu::Texture& texture) {
  std::vector<gpu::BufferRange> levels;
  for (uint32_t mip = 0; mip < texture.desc().mips; ++mip) {
    levels.push_back(list.allocate(gpu::footprint(texture.desc(), mip).size()));
    list.copy(levels.back(), texture, mip);
    // In Direct3D it then decays to COMMON, from which any queue promotes it. vkd3d keeps the layout of this state.
    list.barrier(texture, D3D12_RESOURCE_STATE_COPY_DEST,
                 D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE | D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE, mip);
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
      if (mip > 0) smaller = scene::halve(mip == 1 ? *image : smaller, desc.format == DXGI_FORMAT_R8G8B8A8_UNORM_SRGB);
      write_rows(std::as_bytes(std::span(mip == 0 ? image->rgba : smaller.rgba)), gpu::footprint(desc, mip),
                 levels[mip]);
    }
  }
};

}  // namespace

std::unique_ptr<gpu::Buffer> upload_buffer(gpu::Device& device, const std::string& name,
                                           std::span<const std::span<const std::byte>> runs) {
  uint64_t size = 0;
  for (const auto bytes : runs) size += bytes.size();
  auto buffer = std::make_unique<gpu::Buffer>(device, name, size, D3D12_HEAP_TYPE_DEFAULT);
  std::unique_ptr<gpu::CommandList> list = device.upload_lists().begin();
  const gpu::BufferRange staging = list->allocate(size);
  std::byte* end = staging.data();
  for (const auto bytes : runs) end = std::ranges::copy(bytes, end).out;
  // Direct3D would promote and decay the buffer by itself, but vkd3d needs the barriers.
  list->barrier(*buffer, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_COPY_DEST);
  list->copy(staging, gpu::BufferRange{.buffer = buffer.get(), .size = size});
  list->barrier(*buffer, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_COMMON);
  device.upload_lists().finish(std::move(list));
  return buffer;
}

ResidentModel::ResidentModel(gpu::Device& device, const scene::Model& model) {
  upload_geometry(device, model);
  upload_textures(device, model);
}

uint64_t ResidentModel::bytes_for(const scene::Model& model) {
  uint64_t sum = geometry_bytes(model) + kPageBytes;
  for (const ImageUse& use : small_images(model)) sum += ResidentTexture::bytes_for(model.images[use.image], 0);
  return sum;
}

void ResidentModel::upload_geometry(gpu::Device& device, const scene::Model& model) {
  const uint64_t size = geometry_bytes(model);
  if (size == 0) return;
  std::vector<std::span<const std::byte>> runs;
  uint64_t offset = 0;
  const auto place = [&](std::span<const std::byte> bytes) {
    runs.push_back(bytes);
    return gpu::BufferRange{.offset = std::exchange(offset, offset + bytes.size()), .size = bytes.size()};
  };
  // Primitives that have the same attributes lie side by side in each, so that their draws can share bound buffers.
  std::map<uint32_t, std::vector<std::size_t>> alike;
  geometry_.resize(model.primitives.size());
  for (std::size_t i = 0; i < geometry_.size(); ++i) {
    alike[attribute_bits(model.primitives[i])].push_back(i);
    geometry_[i].indices = place(std::as_bytes(std::span(model.primitives[i].indices)));
    geometry_[i].radii = place(std::as_bytes(std::span(model.primitives[i].radii)));
  }
  for (const auto& [has, primitives] : alike) {
    for (std::size_t attribute = 0; attribute < kAttributeCount; ++attribute) {
      for (const std::size_t i : primitives) {
        geometry_[i].attributes[attribute] = place(attribute_bytes(model.primitives[i])[attribute]);
      }
    }
  }
  buffer_ = upload_buffer(device, "geometry", runs);
  for (Geometry& geometry : geometry_) {
    geometry.indices.buffer = geometry.radii.buffer = buffer_.get();
    for (gpu::BufferRange& range : geometry.attributes) range.buffer = buffer_.get();
  }
  if (size <= gpu::kMostRawBytes) raw_geometry_ = gpu::raw_view(device, {buffer_.get(), 0, size});
}

void ResidentModel::upload_textures(gpu::Device& device, const scene::Model& model) {
  const std::set<ImageUse> uses = small_images(model);
  for (auto use = uses.begin(); use != uses.end();) {
    std::unique_ptr<gpu::CommandList> list = device.upload_lists().begin();
    std::vector<StagedTexture> group;
    for (uint64_t staged = 0; use != uses.end() && staged < kStagingBytes; ++use) {
      const scene::Image& image = model.images[use->image];
      const gpu::TextureDesc desc = mipped(image.width, image.height, use->srgb);
      const auto& texture = textures_[*use] = std::make_unique<gpu::Texture>(
          device, fmt::format("image {}", use->image), desc, D3D12_RESOURCE_STATE_COPY_DEST);
      group.push_back({&image, desc, stage(*list, *texture)});
      staged += gpu::texture_bytes(desc);
    }
    parallel_for(group.size(), [&](std::size_t i) { group[i].fill(); });
    device.upload_lists().finish(std::move(list));
  }
}

ResidentTexture::ResidentTexture(gpu::Device& device, const scene::Image& pixels, uint32_t level, bool srgb)
    : level_(level) {
  const gpu::TextureDesc desc = mipped(pixels.width, pixels.height, srgb);
  texture_ = std::make_unique<gpu::Texture>(device, fmt::format("image from level {}", level), desc,
                                            D3D12_RESOURCE_STATE_COPY_DEST);
  std::unique_ptr<gpu::CommandList> list = device.upload_lists().begin();
  StagedTexture{&pixels, desc, stage(*list, *texture_)}.fill();
  device.upload_lists().finish(std::move(list));
}

uint64_t ResidentTexture::bytes_for(const scene::Image& image, uint32_t level) {
  return gpu::texture_bytes(mipped(std::max(image.width >> level, 1U), std::max(image.height >> level, 1U), false));
}

ResidentImage::ResidentImage(gpu::Device& device, const scene::HalfImage& image)
    : texture_(device, "half-float image",
               {.width = image.width, .height = image.height, .format = DXGI_FORMAT_R16G16B16A16_FLOAT, .shared = true},
               D3D12_RESOURCE_STATE_COPY_DEST) {
  std::unique_ptr<gpu::CommandList> list = device.upload_lists().begin();
  write_rows(std::as_bytes(std::span(image.rgba)), gpu::footprint(texture_.desc()), stage(*list, texture_).front());
  device.upload_lists().finish(std::move(list));
}

}  // namespace offstage::residency
