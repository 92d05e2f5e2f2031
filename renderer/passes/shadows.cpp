#include "renderer/passes/shadows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>

#include "renderer/draw/split_pass.h"
#include "renderer/passes/shadows.hlsl.h"

namespace offstage::passes {
namespace {

constexpr uint32_t kLargestAtlas = 4096;

// The inverse of what shadow_point() in lights.hlsli does. A cube's faces look along +z, -z, +x, -x, +y and -y of the
// light's own axes.
glm::mat4 clip_from_world(const LightConstants& light, uint32_t face) {
  std::array axes{light.right, glm::cross(light.right, light.direction), light.direction};
  if (face >= 2) std::swap(axes[2], axes[face < 4 ? 0 : 1]);
  if (face % 2 == 1) axes[2] = -axes[2];
  const auto plane = [&](const glm::vec3& axis) { return glm::vec4(axis, -glm::dot(axis, light.position)); };
  const glm::vec4 one(0, 0, 0, 1);
  const bool local = light.local != 0;
  return glm::transpose(glm::mat4(plane(axes[0]) * light.map_scale, plane(axes[1]) * light.map_scale,
                                  local ? one * light.depth_scale : one * 0.5F - plane(axes[2]) * light.depth_scale,
                                  local ? plane(axes[2]) : one));
}

// Light is taken to pass through glass. Back faces cast too, so that an open mesh does not leak.
std::vector<MeshDraw> casters(const PassContext& context) {
  std::vector<MeshDraw> draws;
  for (const Batch& batch : context.draws.all()) {
    if (!batch.triangles() || (batch.transmits() && batch.material().transmission > 0.5F)) continue;
    DrawStyle style = DrawStyle::coverage(batch);
    style.cull = D3D12_CULL_MODE_NONE;
    style.slope_bias = -1;
    style.cut_out = CutOut::kCoveredPixels;
    style.pixel_shader = style.detail != materials::Detail::kSolid;
    draws.push_back({&batch, style});
  }
  return draws;
}

}  // namespace

std::string ShadowAtlas::grid() const { return fmt::format("float3({}, {}, {})", columns, rows, tile_size); }

ShadowAtlas create_shadow_atlas(const PassContext& context, const std::string& name, uint32_t tiles,
                                uint32_t largest_tile) {
  ShadowAtlas atlas{.columns = static_cast<uint32_t>(std::ceil(std::sqrt(tiles)))};
  atlas.rows = (tiles + atlas.columns - 1) / atlas.columns;
  atlas.tile_size = std::min(largest_tile, kLargestAtlas / atlas.columns);
  atlas.texture = context.graph.create(name, {.width = atlas.columns * atlas.tile_size,
                                              .height = atlas.rows * atlas.tile_size,
                                              .format = DXGI_FORMAT_D32_FLOAT,
                                              .usage = gpu::Usage::kDepth});
  return atlas;
}

void add_shadows(const PassContext& context, const std::string& name, const ShadowAtlas& atlas,
                 std::span<const LightConstants> lights) {
  MeshPass map{.pass = {.name = name, .depth = plan::DepthAttachment{atlas.texture, plan::Load::kClear}},
               .view = context.view,
               .work = 0.02,
               .draws = casters(context),
               .variants = [](gpu::CommandList&) {
                 return std::vector{gpu::Variant{shaders::kShadows, "#define BLEND_CUTOFF 0.5\n"}};
               }};
  map.view.constants.size = glm::vec2(static_cast<float>(atlas.tile_size));
  for (const LightConstants& light : lights) {
    for (uint32_t face = 0; face < static_cast<uint32_t>(light.tiles); ++face) {
      const uint32_t tile = static_cast<uint32_t>(light.first_tile) + face;
      const uint32_t size = atlas.tile_size;
      map.viewport = {tile % atlas.columns * size, tile / atlas.columns * size, size, size};
      map.view.constants.clip_from_world = clip_from_world(light, face);
      add_mesh_pass(context, map);
      map.pass.depth = {atlas.texture, plan::Load::kKeep};
    }
  }
}

}  // namespace offstage::passes
