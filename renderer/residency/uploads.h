// Scene data copied to the GPU, where shaders of either queue can read it. Each constructor returns when its copy is
// done.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "renderer/gpu/device/resources.h"
#include "renderer/scene/environment.h"
#include "renderer/scene/model.h"

namespace offstage::residency {

// The sets of texture coordinates follow, from kUv0.
enum class Attribute : uint8_t { kPosition, kNormal, kTangent, kColor, kUv0 };
inline constexpr std::size_t kAttributeCount = static_cast<std::size_t>(Attribute::kUv0) + scene::kUvSets;

// The bytes of each attribute of a scene::Primitive or a scene::Deformed.
template <typename Vertices>
std::array<std::span<const std::byte>, kAttributeCount> attribute_bytes(const Vertices& vertices) {
  const auto bytes = [](const auto& values) { return std::as_bytes(std::span(values)); };
  std::array<std::span<const std::byte>, kAttributeCount> all{bytes(vertices.shape.positions),
                                                              bytes(vertices.shape.normals),
                                                              bytes(vertices.shape.tangents), bytes(vertices.colors)};
  for (std::size_t set = 0; set < scene::kUvSets; ++set)
    all[kAttributeCount - scene::kUvSets + set] = bytes(vertices.uvs[set]);
  return all;
}

// A bit for each of those that it has.
template <typename Vertices>
uint32_t attribute_bits(const Vertices& vertices) {
  uint32_t all = 0;
  for (const auto bytes : attribute_bytes(vertices)) all = (2 * all) + (bytes.empty() ? 0 : 1);
  return all;
}

// Each range can be a vertex or index buffer.
struct Geometry {
  std::array<gpu::BufferRange, kAttributeCount> attributes;  // Of size 0 where there is none.
  gpu::BufferRange indices;
  gpu::BufferRange radii;
};

// One of a model's images, and how it is read.
struct ImageUse {
  int32_t image = 0;  // Into Model::images.
  bool srgb = false;
  uint8_t cutoff = 0;  // Unless it is 0, the image goes through scene::cut_out().

  auto operator<=>(const ImageUse&) const = default;
};

// A buffer of these runs of bytes, one after another. There is at least one byte.
std::unique_ptr<gpu::Buffer> upload_buffer(gpu::Device& device, const std::string& name,
                                           std::span<const std::span<const std::byte>> runs);

// A model's geometry and its small images. A large one is a ResidentTexture.
class ResidentModel {
 public:
  ResidentModel(gpu::Device& device, const scene::Model& model);
  static uint64_t bytes_for(const scene::Model& model);

  const Geometry& geometry(uint32_t primitive) const { return geometry_[primitive]; }
  bool fits_in_a_view() const { return !buffer_ || raw_geometry_.resource != nullptr; }
  // All of its geometry as one ByteAddressBuffer, if it does.
  const gpu::View& raw_geometry() const { return raw_geometry_; }
  const gpu::Texture& texture(const ImageUse& use) const { return *textures_.at(use); }

 private:
  void upload_geometry(gpu::Device& device, const scene::Model& model);
  void upload_textures(gpu::Device& device, const scene::Model& model);

  std::unique_ptr<gpu::Buffer> buffer_;
  gpu::View raw_geometry_;
  std::vector<Geometry> geometry_;
  std::map<ImageUse, std::unique_ptr<gpu::Texture>> textures_;
};

// A large image or a cut-out, from one mip level down.
class ResidentTexture {
 public:
  ResidentTexture() = default;  // For a cut-out that is all solid or all holes, and so needs no texture.
  // `pixels` are those of `level`.
  ResidentTexture(gpu::Device& device, const scene::Image& pixels, uint32_t level, bool srgb);
  static uint64_t bytes_for(const scene::Image& image, uint32_t level);

  bool empty() const { return !texture_; }

  // It reads the same whichever finer levels there are.
  gpu::View view(gpu::Device& device, uint32_t level) const { return texture_->view_from(device, level - level_); }

 private:
  uint32_t level_ = 0;
  std::unique_ptr<gpu::Texture> texture_;
};

class ResidentImage {
 public:
  ResidentImage(gpu::Device& device, const scene::HalfImage& image);

  gpu::View view() const { return texture_.view(); }

 private:
  gpu::Texture texture_;
};

}  // namespace offstage::residency
