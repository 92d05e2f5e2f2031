// Light from every direction, prefiltered for real-time shading.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/scene/image.h"
#include "renderer/scene/sky_parts.h"
#include "renderer/scene/suns.h"

namespace offstage::scene {

// RGBA in half floats.
struct HalfImage {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint16_t> rgba;
};

// A square octahedral map within the atlas. For a unit direction d, let p = d.xz / (|d.x| + |d.y| + |d.z|), and below
// the horizon p = (1 - |p.yx|) * sign(p). Texel (i, j) has its centre at p = 2 (i, j) / (size - 1) - 1: the outer
// texels lie on the fold, so bilinear filtering needs no border and shows no seam.
struct AtlasTile {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t size = 0;
};

// Every tile holds mean radiance under its lobe, so a uniform environment gives the same value in all of them.
inline constexpr uint32_t kAtlasWidth = 512;
inline constexpr uint32_t kAtlasHeight = 768;
// Tile i is the GGX lobe of perceptual roughness i / 8, seen along the normal, weighted by N.L.
inline constexpr std::array<AtlasTile, 9> kSpecularTiles{{{0, 0, 512},
                                                          {0, 512, 256},
                                                          {256, 512, 128},
                                                          {256, 640, 64},
                                                          {320, 640, 64},
                                                          {384, 640, 64},
                                                          {448, 640, 64},
                                                          {256, 704, 64},
                                                          {320, 704, 64}}};
inline constexpr AtlasTile kDiffuseTile{384, 704, 64};  // The cosine lobe: irradiance / pi.

inline constexpr uint32_t kOverheadCount = 256;

struct Environment {
  HalfImage atlas;      // Of all but the suns.
  HalfImage sky;        // The panorama itself, no more than 8192 wide, over `sky_scale`.
  float sky_scale = 1;  // A power of 2 that brings a sun within a half float's range.
  std::vector<Sun> suns;
  // Directions that each bring a level floor the same share of the atlas's light. Each run of 16 is well spread too.
  std::vector<glm::vec3> overhead;
  SkyParts parts;
};

Environment prefilter(const Panorama& panorama);

// A built-in environment of a job version.
Panorama studio(uint32_t version, std::string_view name = "studio");

// The form kept in the disk cache. Bytes that are damaged, or from another version, give nothing.
std::string serialize(const Environment& environment);
std::optional<Environment> deserialize_environment(std::string_view bytes);

}  // namespace offstage::scene
