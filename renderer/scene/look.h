// How a scene is lit and developed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "renderer/scene/environment.h"

namespace offstage::scene {

enum class ToneMap : uint8_t { kNeutral, kAces, kAgx, kNone };
enum class Quality : uint8_t { kStandard, kHigh };

// Whether blended and transmissive surfaces appear in depth, normals and ids.
enum class Translucency : uint8_t {
  kThreshold,  // Where their alpha is at least 0.5. Transmission does not lower alpha.
  kSolid,      // Wherever their alpha is above 0.
  kIgnored,    // Never.
};

struct Lighting {
  std::shared_ptr<const scene::Environment> environment;  // Required.
  double rotation = 0;                                    // Radians about +Y.
  float intensity = 1;
  bool skybox = false;
  float ground_shadow = 0;              // Opacity, from 0 to 1.
  std::optional<double> ground_height;  // By default the scene's lowest point.
};

struct Look {
  uint32_t samples = 4;
  Quality quality = Quality::kStandard;
  bool ambient_occlusion = true;
  float bloom = 0;
  float exposure = 0;  // Stops.
  ToneMap tone_map = ToneMap::kNeutral;
  std::optional<glm::vec3> background;            // sRGB, from 0 to 1. Transparent if absent.
  std::shared_ptr<const Image> background_image;  // Covers that, or white.

  float point_size = 0;  // Pixels. With 0, a cloud's points close up.
  float line_width = 1;

  // Of high quality alone.
  uint32_t paths = 32;    // Through each pixel.
  uint32_t bounces = 32;  // After the first surface. Passing through one does not count.
  bool denoise = true;
};

}  // namespace offstage::scene
