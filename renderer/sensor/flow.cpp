#include "renderer/sensor/flow.h"

#include <algorithm>
#include <glm/matrix.hpp>
#include <limits>
#include <map>

#include "common/thread_pool.h"
#include "renderer/scene/extent.h"
#include "renderer/scene/framing.h"
#include "renderer/sensor/lens.h"

namespace offstage::sensor {
namespace {

glm::dmat4 camera_from_world(const scene::Camera& camera) {
  return glm::inverse(scene::flip_camera_axes(camera.world_from_camera));
}

// How a piece moves from the one camera's axes to the other's.
struct Motion {
  glm::dmat4 before{1};  // From the mesh.
  glm::dmat4 after{1};
  std::optional<glm::dmat4> whole;  // If it keeps its shape.
  const scene::Primitive* primitive = nullptr;
  std::span<const glm::vec3> vertices_before;
  std::span<const glm::vec3> vertices_after;

  // The point keeps its place among the element's corners.
  glm::dvec3 of(const glm::dvec3& point, uint32_t element) const {
    if (whole) return *whole * glm::dvec4(point, 1);
    const std::size_t count = 3 - static_cast<std::size_t>(primitive->topology);
    const std::size_t first = std::min(count * element, primitive->indices.size() - count);
    glm::dmat3 from;
    glm::dmat3 to;
    for (int i = 0; i < 3; ++i) {
      const uint32_t index = primitive->indices[first + std::min<std::size_t>(i, count - 1)];
      from[i] = before * glm::dvec4(vertices_before[index], 1);
      to[i] = after * glm::dvec4(vertices_after[index], 1);
    }
    const glm::dvec3 u = from[1] - from[0];
    const glm::dvec3 v = from[2] - from[0];
    const glm::dvec3 offset = point - from[0];
    const glm::dvec3 normal = glm::cross(u, v);
    glm::dvec2 shares(0);
    if (count == 3 && glm::dot(normal, normal) > 0) {
      shares = normal * glm::dmat2x3(glm::cross(offset, v), glm::cross(u, offset)) / glm::dot(normal, normal);
    } else if (glm::dot(u, u) > 0) {
      shares.x = glm::dot(offset, u) / glm::dot(u, u);
    }
    return point + (to - from) * glm::dvec3(1 - shares.x - shares.y, shares);
  }
};

std::vector<Motion> motions_of(const Moment& now, const Moment& next) {
  std::map<std::pair<std::array<uint32_t, 3>, uint32_t>, const scene::Piece*> later;
  for (const scene::Piece& piece : next.scene->pieces) later[{piece.origin, piece.primitive}] = &piece;
  const glm::dmat4 first_camera = camera_from_world(now.camera);
  const glm::dmat4 second_camera = camera_from_world(next.camera);
  std::vector<Motion> motions;
  motions.reserve(now.scene->pieces.size());
  for (const scene::Piece& piece : now.scene->pieces) {
    const scene::Piece* moved = later[{piece.origin, piece.primitive}];
    Motion& motion =
        motions.emplace_back(Motion{.before = first_camera * piece.world_from_mesh,
                                    .after = second_camera * (moved != nullptr ? *moved : piece).world_from_mesh,
                                    .primitive = &now.scene->models[piece.model]->primitives[piece.primitive],
                                    .vertices_before = scene::positions(*now.scene, piece),
                                    .vertices_after = moved != nullptr ? scene::positions(*next.scene, *moved)
                                                                       : scene::positions(*now.scene, piece)});
    const bool keeps_shape = motion.vertices_before.data() == motion.vertices_after.data();
    if (!motion.primitive->splats.empty() || (keeps_shape && glm::determinant(piece.world_from_mesh) != 0))
      motion.whole = motion.after * glm::inverse(motion.before);
  }
  return motions;
}

}  // namespace

std::vector<float> flow_of(const Moment& now, const Moment& next, const outputs::Planes& planes,
                           std::span<const glm::vec3> points) {
  const std::vector<Motion> motions = motions_of(now, next);
  const Lens lens(next.camera);
  const scene::Camera& camera = now.camera;
  std::vector<float> flow(2 * planes.piece.size());
  parallel_for(planes.height, [&](std::size_t y) {
    for (std::size_t x = 0, i = y * planes.width; x < planes.width; ++x, ++i) {
      if (planes.piece[i] == 0) continue;
      const glm::dvec2 pixel(x, y);
      const double depth = planes.depth[i];
      const glm::dvec3 point =
          points.empty()
              ? glm::dvec3((pixel - camera.principal) / camera.focal * (camera.orthographic ? 1 : depth), depth)
              : glm::dvec3(points[i]);
      const std::optional<glm::dvec2> reached =
          lens.pixel_of(motions.at(planes.piece[i] - 1).of(point, planes.element[i]));
      // Rounding must not stir what is still.
      const glm::dvec2 shift = reached ? glm::round((*reached - pixel) * 8192.0) / 8192.0 + 0.0
                                       : glm::dvec2(std::numeric_limits<double>::quiet_NaN());
      flow[2 * i] = static_cast<float>(shift.x);
      flow[(2 * i) + 1] = static_cast<float>(shift.y);
    }
  });
  return flow;
}

}  // namespace offstage::sensor
