// Scene data copied to the GPU. Each constructor returns when its copy is done, and leaves textures ready for pixel
// shaders on the direct queue.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "renderer/gpu/device/resources.h"
#include "renderer/scene/environment.h"
#include "renderer/scene/posed_scene.h"

namespace offstage::residency {

enum class Attribute : uint8_t { kPosition, kNormal, kTangent, kUv0, kUv1, kColor };
inline constexpr std::size_t kAttributeCount = 6;

// The bytes of each attribute of a scene::Primitive or a scene::Deformed.
template <typename Vertices>
std::array<std::span<const std::byte>, kAttributeCount> attribute_bytes(const Vertices& vertices) {
  const auto bytes = [](const auto& values) { return std::as_bytes(std::span(values)); };
  return {bytes(vertices.shape.positions), bytes(vertices.shape.normals), bytes(vertices.shape.tangents),
          bytes(vertices.uvs[0]),          bytes(vertices.uvs[1]),        bytes(vertices.colors)};
}

struct Geometry {
  std::array<gpu::BufferRange, kAttributeCount> attributes;  // Of size 0 where there is none.
  gpu::BufferRange indices;
};

class ResidentModel {
 public:
  ResidentModel(gpu::Device& device, const scene::Model& model);

  const Geometry& geometry(uint32_t primitive) const { return geometry_[primitive]; }
  const gpu::Texture& texture(int32_t image, scene::Slot slot) const;
  uint64_t bytes() const { return bytes_; }

 private:
  void upload_geometry(gpu::Device& device, const scene::Model& model);
  void upload_textures(gpu::Device& device, const scene::Model& model);

  std::unique_ptr<gpu::Buffer> buffer_;
  std::vector<Geometry> geometry_;
  std::map<std::pair<int32_t, bool>, std::unique_ptr<gpu::Texture>> textures_;  // By image, and whether it is sRGB.
  uint64_t bytes_ = 0;
};

class ResidentImage {
 public:
  ResidentImage(gpu::Device& device, const scene::HalfImage& image);

  gpu::View view() const { return texture_.view(); }
  uint64_t bytes() const { return gpu::texture_bytes(texture_.desc()); }

 private:
  gpu::Texture texture_;
};

}  // namespace offstage::residency
