#include "renderer/import/mesh_files/polygons.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/import/geometry.h"
#include "renderer/import/mesh_files/sides.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/mesh_files/triangulate.h"
#include "renderer/import/point_clouds.h"

namespace offstage::import {
namespace {

using scene::Primitive;
using scene::Topology;

bool is_usable(const glm::dvec3& point) { return std::abs(point.x) + std::abs(point.y) + std::abs(point.z) < 1e38; }

void drop_unusable_faces(Context& context, Polygons& polygons) {
  uint64_t triangles = 0;
  uint64_t others = 0;
  std::erase_if(polygons.faces, [&](const Face& face) {
    const auto usable = [&](uint32_t position) { return is_usable(polygons.positions[position]); };
    if (std::ranges::all_of(polygons.corners_of(face), usable)) return false;
    (face.topology == Topology::kTriangles ? triangles : others) +=
        face.count - (2 - static_cast<uint32_t>(face.topology));
    return true;
  });
  if (polygons.faces.empty()) {
    throw Error(Reason::kInvalidAsset, triangles + others > 0 ? "every face has a vertex whose position is not finite"
                                                              : "the file has no faces and no points");
  }
  const auto warn = [&](uint64_t count, const char* one, const char* several, const char* cause) {
    if (count == 0) return;
    context.warn([&] { return fmt::format("{} {} left out, for {}", count, count == 1 ? one : several, cause); });
  };
  constexpr const char* kNotFinite = "a vertex whose position is not finite";
  warn(triangles, "triangle is", "triangles are", kNotFinite);
  warn(others, "line or point is", "lines or points are", kNotFinite);
  warn(polygons.short_faces, "face is", "faces are", "having too few vertices");
}

// Surveys use map coordinates, for which floats are too coarse. Their vertices are kept relative to this point, which a
// float holds exactly. Medians, since such files have strays at zero.
glm::vec3 local_origin(const Polygons& polygons) {
  constexpr std::size_t kSamples = 1000;
  constexpr double kFarAway = 64;  // Times the model's own size.
  std::vector<glm::dvec3> points;
  for (std::size_t i = 0; i < polygons.corners.size(); i += polygons.corners.size() / kSamples + 1) {
    if (const glm::dvec3& point = polygons.positions[polygons.corners[i]]; is_usable(point)) points.push_back(point);
  }
  if (points.empty()) return glm::vec3(0);
  const auto median = [&](const auto& measure) {
    const auto middle = points.begin() + std::ssize(points) / 2;
    std::ranges::nth_element(points, middle, {}, measure);
    return measure(*middle);
  };
  glm::dvec3 centre(0);
  for (int axis = 0; axis < 3; ++axis) centre[axis] = median([axis](const glm::dvec3& point) { return point[axis]; });
  const double size = median([&](const glm::dvec3& point) { return glm::distance(point, centre); });
  return size > 0 && glm::length(centre) > kFarAway * size ? glm::vec3(centre) : glm::vec3(0);
}

// Faces that become one primitive.
struct Part {
  uint32_t node = 0;
  uint32_t material = 0;
  Topology topology = Topology::kTriangles;
  bool normals = false;
  bool uvs = false;
  bool colors = false;
  bool one_sided = false;

  auto operator<=>(const Part&) const = default;
};

Part part_of(const Polygons& polygons, const Face& face, bool one_sided) {
  Part part{.node = face.node, .material = face.material, .topology = face.topology, .one_sided = one_sided};
  for (uint32_t corner = face.first; corner < face.first + face.count; ++corner) {
    const glm::vec3* color = polygons.find(polygons.colors, corner);
    part.normals = part.normals || polygons.find(polygons.normals, corner) != nullptr;
    part.uvs = part.uvs || polygons.find(polygons.uvs, corner) != nullptr;
    part.colors = part.colors || (color != nullptr && color->r >= 0);
  }
  return part;
}

void list_corners(const Polygons& polygons, const Face& face, std::vector<uint32_t>& list) {
  const std::size_t start = list.size();
  if (face.topology == Topology::kTriangles) {
    triangulate(polygons.positions, polygons.corners_of(face), list);
  } else {
    for (uint32_t i = 0; i < face.count; ++i) {
      const bool within_line = face.topology == Topology::kLines && i > 0 && i + 1 < face.count;
      list.insert(list.end(), within_line ? 2 : 1, i);
    }
  }
  for (uint32_t& corner : std::span(list).subspan(start)) corner += face.first;
}

// `primitive.indices` holds corners, and becomes indices of vertices.
void gather_vertices(const Polygons& polygons, const Part& part, const glm::dvec3& origin,
                     const scene::Material& material, Primitive& primitive) {
  std::vector<uint32_t> corners = primitive.indices;  // One for each vertex.
  if ((!part.normals || polygons.normals.per_position) && (!part.uvs || polygons.uvs.per_position) &&
      (!part.colors || polygons.colors.per_position)) {
    for (uint32_t& index : primitive.indices) index = polygons.corners[index];
    std::vector<uint32_t> shared(compact(primitive.indices).size());
    for (std::size_t i = 0; i < corners.size(); ++i) shared[primitive.indices[i]] = corners[i];
    corners = std::move(shared);
  } else {
    std::iota(primitive.indices.begin(), primitive.indices.end(), 0U);
  }

  // Vertex colours are the colour, and a texture is too: neither tints the other, nor does the material's own.
  const bool colored = part.colors && !(part.uvs && material.texture(scene::Slot::kBaseColor).present());
  for (const uint32_t corner : corners) {
    primitive.shape.positions.emplace_back(polygons.positions[polygons.corners[corner]] - origin);
    const glm::vec3* normal = polygons.find(polygons.normals, corner);
    const glm::vec2* uv = polygons.find(polygons.uvs, corner);
    const glm::vec3* color = polygons.find(polygons.colors, corner);
    if (part.normals) primitive.shape.normals.push_back(normal != nullptr ? *normal : glm::vec3(0));
    if (part.uvs) primitive.uvs[0].push_back(uv != nullptr ? *uv : glm::vec2(0, 1));
    if (colored)
      primitive.colors.push_back(color != nullptr && color->r >= 0 ? vertex_color(*color)
                                                                   : glm::vec4(glm::vec3(material.base_color), 1));
  }

  // White is what exporters write for vertices that nobody painted.
  const auto white = [](const glm::vec4& color) { return color == glm::vec4(1); };
  if (material.base_color != plain_material().base_color && std::ranges::all_of(primitive.colors, white))
    primitive.colors = {};
}

void finish(Primitive& primitive, const scene::Material& material) {
  const bool triangles = primitive.topology == Topology::kTriangles;
  auto& normals = primitive.shape.normals;
  if (std::ranges::all_of(normals, [](const glm::vec3& normal) { return normal == glm::vec3(0); })) normals = {};
  if (triangles) {
    turn_normals_to_front(primitive);
    merge_equal_vertices(primitive);
  }
  finish_shape(primitive);
  // A cloud's own colours mostly have light in them. With neither those nor normals it would show only its outline.
  size_points(primitive, normals.empty() && primitive.colors.empty() && primitive.uvs[0].empty());
  const scene::TextureRef& normal_map = material.texture(scene::Slot::kNormal);
  if (triangles && normal_map.present()) generate_tangents(primitive, normal_map);
}

// Gives a primitive that has vertex colours, or only one side, a copy of its material that suits it.
void adapt_materials(std::span<const Part> parts, scene::Model& model) {
  std::map<std::tuple<uint32_t, bool, bool>, uint32_t> copies;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Primitive& primitive = model.primitives[i];
    const bool colored = !primitive.colors.empty();
    if (!colored && !parts[i].one_sided) continue;
    const auto [copy, added] = copies.try_emplace({primitive.material, colored, parts[i].one_sided},
                                                  static_cast<uint32_t>(model.materials.size()));
    scene::Material material = model.materials[std::exchange(primitive.material, copy->second)];
    material.double_sided = !parts[i].one_sided;
    if (colored) {
      material.base_color = {1, 1, 1, material.base_color.a};
      material.texture(scene::Slot::kBaseColor) = {};
    }
    if (added) model.materials.push_back(material);
  }
}

void add_nodes(const Polygons& polygons, std::span<const Part> parts, const glm::vec3& origin, scene::Model& model) {
  std::vector<scene::Mesh> meshes(polygons.node_names.size());
  for (uint32_t i = 0; i < parts.size(); ++i) meshes[parts[i].node].primitives.push_back(i);
  // As an instance's transform, so that a node's reported pose still applies to the file's own coordinates.
  glm::mat4 node_from_mesh(1);
  node_from_mesh[3] = {origin, 1};

  scene::ModelScene& scene = model.scenes.emplace_back();
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    if (meshes[i].primitives.empty()) continue;
    const auto index = static_cast<uint32_t>(model.nodes.size());
    model.nodes.push_back({.name = polygons.node_names[i], .mesh = index});
    if (origin != glm::vec3(0)) model.nodes.back().instances = {node_from_mesh};
    model.meshes.push_back(std::move(meshes[i]));
    scene.roots.push_back(index);
  }
}

}  // namespace

void Polygons::end_face(Face face) {
  face.first = faces.empty() ? 0 : faces.back().first + faces.back().count;
  face.count = static_cast<uint32_t>(corners.size() - face.first);
  faces.push_back(face);
}

// Depth cameras write NaN for the points that they did not see, so those need no warning.
void Polygons::add_cloud(Context& context, uint32_t first, uint32_t end, uint32_t node) {
  context.spend(Resource::kTriangles, end - first, [] { return "the point cloud"; });
  const std::size_t before = corners.size();
  for (uint32_t i = first; i < end; ++i) {
    if (is_usable(positions[i])) corners.push_back(i);
  }
  if (corners.size() > before) end_face({.node = node, .topology = Topology::kPoints});
}

void add_polygons(Context& context, Polygons polygons, scene::Model& model) {
  model.states_axes = false;
  drop_unusable_faces(context, polygons);
  add_smooth_normals(polygons);
  const std::vector<bool> one_sided = find_backed_faces(polygons);

  std::map<Part, std::size_t> places;
  std::vector<Part> parts;
  for (std::size_t i = 0; i < polygons.faces.size(); ++i) {
    const Part part = part_of(polygons, polygons.faces[i], one_sided[i]);
    const auto [place, added] = places.try_emplace(part, parts.size());
    if (added) {
      context.spend(Resource::kBytes, sizeof(Primitive) + sizeof(scene::Material), [] { return "a part"; });
      parts.push_back(part);
      model.primitives.push_back({.topology = part.topology, .material = part.material});
    }
    list_corners(polygons, polygons.faces[i], model.primitives[place->second].indices);
  }

  const glm::vec3 origin = local_origin(polygons);
  parallel_for(parts.size(), [&](std::size_t i) {
    gather_vertices(polygons, parts[i], origin, model.materials[parts[i].material], model.primitives[i]);
  });
  add_nodes(polygons, parts, origin, model);
  context.spend(Resource::kNodes, model.nodes.size(), [] { return "the file"; });
  polygons = {};
  adapt_materials(parts, model);
  parallel_for(parts.size(),
               [&](std::size_t i) { finish(model.primitives[i], model.materials[model.primitives[i].material]); });
}

}  // namespace offstage::import
