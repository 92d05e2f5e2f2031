// A camera with nothing left to decide, and lights.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "renderer/scene/math.h"

namespace offstage::scene {

// OpenCV's.
struct Distortion {
  bool fisheye = false;
  uint32_t count = 0;
  std::array<double, 8> coefficients{};  // k1, k2, p1, p2 and k3 to k6; or a fisheye's k1 to k4.

  bool operator==(const Distortion&) const = default;
};

struct Camera {
  uint32_t width = 0;
  uint32_t height = 0;
  glm::dmat4 world_from_camera{1};  // Rigid, in glTF's axes: it looks along -Z with +Y up.
  bool orthographic = false;
  // OpenCV's intrinsics: pixel centres at integers, y down. An orthographic camera's focal lengths are pixels a metre.
  glm::dvec2 focal{1};
  glm::dvec2 principal{0};
  // Metres along the view axis; clip_near < clip_far, both finite, and above 0 for a perspective camera.
  double clip_near = 0.1;
  double clip_far = 100;
  // Metres. High quality blurs what is off the plane of focus, through a lens of this radius.
  double lens_radius = 0;
  double focus = 1;
  bool fitted = false;                   // By automatic framing, so nothing is meant to reach the picture's border.
  std::optional<Distortion> distortion;  // The renderer draws without it, and leaves it to sensor::Capture.

  // A GPU then spends more on starting each pass than on its pixels.
  bool is_small() const { return uint64_t{width} * height <= uint64_t{320} * 240; }
};

enum class LightKind : uint8_t { kDirectional, kPoint, kSpot };

// KHR_lights_punctual. In a model it sits at its node's origin and shines along -Z; once posed it is in world space.
struct Light {
  LightKind kind = LightKind::kDirectional;
  glm::vec3 color{1};
  float intensity = 1;  // Lux if directional, else candela.
  std::optional<float> range;
  float inner_cone = 0;  // Radians.
  float outer_cone = 0.78539816F;
  bool shadows = true;
  // Half the light's size, which softens its shadows and highlights: radians if directional, else metres.
  float radius = 0;
  glm::dvec3 position{0};
  glm::dvec3 direction{0, 0, -1};  // Unit length: the way the light travels.
};

}  // namespace offstage::scene
