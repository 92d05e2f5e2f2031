// A distorted picture is read from pinhole ones of twice its detail: one, or for a wide lens the faces of a cube.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "renderer/scene/camera.h"

namespace offstage::sensor {

inline constexpr uint32_t kMaxDistortedSize = 4096;

struct LensMap {
  static constexpr uint32_t kNoFace = ~0U;

  struct Face {
    glm::dmat3 camera_from_face{1};  // Both in OpenCV's axes.
    glm::uvec2 size{0};
    double focal = 1;
    glm::dvec2 principal{0};
  };

  struct Tap {
    glm::vec2 at{0};  // In its face's pixels, at least three from the border.
    uint32_t face = kNoFace;
  };

  // Throws kInvalidJob if no pixel has a ray.
  explicit LensMap(const scene::Camera& lens);

  // What the camera sees at that tap, where its face has this depth.
  glm::dvec3 point_at(const Tap& tap, double depth) const {
    const Face& face = faces[tap.face];
    return face.camera_from_face * glm::dvec3((glm::dvec2(tap.at) - face.principal) / face.focal, 1) * depth;
  }

  scene::Camera camera;
  std::vector<Face> faces;
  std::vector<Tap> taps;  // For each pixel.
};

// Keeps the last map, since a job's views mostly have one lens. Any thread may use it.
class LensMaps {
 public:
  std::shared_ptr<const LensMap> of(const scene::Camera& camera);

 private:
  std::mutex mutex_;
  std::shared_ptr<const LensMap> last_;
};

}  // namespace offstage::sensor
