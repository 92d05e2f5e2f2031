#include "server/dataset/rigid_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <glm/gtc/color_space.hpp>
#include <glm/gtc/type_precision.hpp>
#include <glm/matrix.hpp>

#include "renderer/import/geometry.h"
#include "renderer/scene/extent.h"

namespace offstage::server {
namespace {

constexpr double kMillimetres = 1000;

bool alike(const glm::dmat4& a, const glm::dmat4& b) {
  const double size = glm::length(a[0]) + glm::length(a[1]) + glm::length(a[2]);
  for (int column = 0; column < 4; ++column) {
    if (!(glm::length(a[column] - b[column]) <= 1e-4 * (column < 3 ? size : glm::length(a[3])))) return false;
  }
  return true;
}

bool same_vertices(const scene::Piece& a, const scene::Piece& b) {
  if (a.primitive != b.primitive || (a.deformed == nullptr) != (b.deformed == nullptr)) return false;
  return a.deformed == b.deformed || a.deformed->shape.positions == b.deformed->shape.positions;
}

// The greatest distance between two points. Halves whose boxes cannot beat the best so far are passed over.
class Diameter {
 public:
  explicit Diameter(std::vector<glm::vec3> points) : points_(std::move(points)) {
    if (points_.empty()) return;
    split(points_);
    search(0, 0);
  }

  double value() const { return best_; }

 private:
  struct Cell {
    std::span<glm::vec3> points;
    scene::Bounds box;
    std::size_t second = 0;  // Its first half follows it. 0 if it has none.
  };

  void split(std::span<glm::vec3> points) {
    const std::size_t index = cells_.size();
    scene::Bounds box;
    for (const glm::vec3& point : points) box.add(point);
    cells_.push_back({points, box});
    if (points.size() <= 8) return;
    const glm::dvec3 size = box.max - box.min;
    const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    const std::size_t half = points.size() / 2;
    std::ranges::nth_element(points, points.begin() + std::ssize(points) / 2, {},
                             [axis](const glm::vec3& point) { return point[axis]; });
    split(points.first(half));
    cells_[index].second = cells_.size();
    split(points.subspan(half));
  }

  double most_between(std::size_t a, std::size_t b) const {
    return glm::length(glm::max(cells_[a].box.max - cells_[b].box.min, cells_[b].box.max - cells_[a].box.min));
  }

  void search(std::size_t a, std::size_t b) {
    if (most_between(a, b) <= best_ * (1 + 1e-6)) return;
    if (cells_[a].points.size() < cells_[b].points.size()) std::swap(a, b);
    if (cells_[a].second == 0) {
      for (const glm::dvec3 p : cells_[a].points) {
        for (const glm::dvec3 q : cells_[b].points) best_ = std::max(best_, glm::distance(p, q));
      }
      return;
    }
    const bool first_is_further = most_between(a + 1, b) > most_between(cells_[a].second, b);
    search(first_is_further ? a + 1 : cells_[a].second, b);
    search(first_is_further ? cells_[a].second : a + 1, b);
  }

  std::vector<glm::vec3> points_;
  std::vector<Cell> cells_;
  double best_ = 0;
};

template <typename Value>
void append(std::string& bytes, const Value& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// In the model's axes, with a normal and a colour for each vertex.
scene::Primitive baked(const scene::PosedScene& scene, const scene::Piece& piece, const glm::dmat4& model_from_mesh) {
  const scene::Primitive& source = scene.models[piece.model]->primitives[piece.primitive];
  scene::Primitive out{.colors = source.colors};
  if (source.topology == scene::Topology::kTriangles) out.indices = source.indices;
  for (std::size_t i = 0; glm::determinant(model_from_mesh) < 0 && i < out.indices.size(); i += 3)
    std::swap(out.indices[i], out.indices[i + 1]);
  for (const glm::vec3& position : scene::positions(scene, piece))
    out.shape.positions.emplace_back(kMillimetres * (model_from_mesh * glm::dvec4(position, 1)));
  const glm::dmat3 for_normals = glm::transpose(glm::inverse(glm::dmat3(model_from_mesh)));
  if (!piece.deformed && glm::determinant(model_from_mesh) != 0) {
    for (const glm::vec3& normal : source.shape.normals)
      out.shape.normals.emplace_back(import::direction(for_normals * glm::dvec3(normal)));
  }
  out.shape.normals.resize(out.shape.positions.size(), glm::vec3(0));
  out.colors.resize(out.shape.positions.size(), glm::vec4(1));
  for (glm::vec4& color : out.colors) color *= piece.material->base_color;
  import::finish_shape(out);
  return out;
}

}  // namespace

RigidModel::RigidModel(scene::Object object, std::optional<double> time) {
  object.world_from_object = glm::inverse(scene::rigid(object.world_from_object)) * object.world_from_object;
  object.visible = true;
  if (!object.time) object.time = time;
  posed_ = scene::pose({&object, 1});
  posed_from_model_ = glm::dmat4(scene::kYUpFromZUp);
  if (!posed_.scene->pieces.empty()) posed_from_model_[3] = {scene::tight_bounds(*posed_.scene).center(), 1};
}

bool RigidModel::operator==(const RigidModel& other) const {
  const auto same = [](const scene::Piece& a, const scene::Piece& b) {
    return same_vertices(a, b) && alike(a.world_from_mesh, b.world_from_mesh);
  };
  return posed_.scene->models == other.posed_.scene->models &&
         std::ranges::equal(posed_.scene->pieces, other.posed_.scene->pieces, same);
}

std::optional<glm::dmat4> RigidModel::world_from_model(const scene::IdEntry& entry,
                                                       std::span<const scene::Piece> pieces) const {
  const glm::dmat4 motion = entry.world_from_local * glm::inverse(posed_.ids.front().world_from_local);
  const auto moved = [&](const scene::Piece& own, const scene::Piece& piece) {
    return same_vertices(own, piece) && alike(own.world_from_mesh, glm::inverse(motion) * piece.world_from_mesh);
  };
  // A pose that was written down with few digits is not quite a rotation.
  const glm::dmat3 error = glm::dmat3(motion) - glm::dmat3(scene::rigid(motion));
  const bool rigid = glm::length(error[0]) + glm::length(error[1]) + glm::length(error[2]) < 5e-3;
  if (!rigid || !std::ranges::equal(posed_.scene->pieces, pieces, moved)) return std::nullopt;
  return scene::rigid(motion * posed_from_model_);
}

RigidModel::Files RigidModel::files() const {
  Files files;
  std::vector<glm::vec3> points;
  std::string vertices;
  std::string faces;
  std::size_t triangles = 0;
  for (const scene::Piece& piece : posed_.scene->pieces) {
    const scene::Primitive mesh = baked(*posed_.scene, piece, glm::inverse(posed_from_model_) * piece.world_from_mesh);
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
      if (i % 3 == 0) faces += '\3';
      append(faces, static_cast<uint32_t>(points.size() + mesh.indices[i]));
    }
    triangles += mesh.indices.size() / 3;
    for (std::size_t i = 0; i < mesh.shape.positions.size(); ++i) {
      append(vertices, points.emplace_back(mesh.shape.positions[i]));
      append(vertices, mesh.shape.normals[i]);
      append(vertices, glm::u8vec3(glm::round(255.0F * glm::convertLinearToSRGB(glm::vec3(mesh.colors[i])))));
    }
    files.bounds.add(mesh.bounds);
  }
  files.ply = fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "property float nx\nproperty float ny\nproperty float nz\nproperty uchar red\nproperty uchar green\n"
      "property uchar blue\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n{}{}",
      points.size(), triangles, vertices, faces);
  files.diameter = Diameter(std::move(points)).value();
  return files;
}

}  // namespace offstage::server
