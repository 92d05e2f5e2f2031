#include "server/job/meshes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "renderer/frame/request.h"
#include "renderer/import/geometry.h"
#include "renderer/import/point_clouds.h"

namespace offstage::server {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

constexpr uint64_t kVertexBytes = 64;  // With every attribute.

// Returns the numbers for each vertex: one of those two, or 0 if there are none.
std::size_t check_list(const Floats& list, std::size_t vertices, std::size_t least, std::size_t most, const char* name,
                       const Field& at, const Interval& interval = {}) {
  const auto size = static_cast<std::size_t>(list.size());
  if (size == 0) return 0;
  if (size != least * vertices && size != most * vertices) {
    (at / name).fail(fmt::format("has {} numbers, but {} vertices need {}{} each", size, vertices, least,
                                 most > least ? fmt::format(" or {}", most) : ""));
  }
  const auto wrong =
      std::ranges::find_if_not(list, [&](float value) { return value >= interval.min && value <= interval.max; });
  if (wrong != list.end()) at.item(name, wrong - list.begin()).number(*wrong, interval);
  return size / vertices;
}

template <typename Vector>
std::vector<Vector> vectors_of(const Floats& list, std::size_t each) {
  std::vector<Vector> vectors(each == 0 ? 0 : list.size() / each, Vector(1));
  for (std::size_t i = 0; i < vectors.size(); ++i)
    std::memcpy(&vectors[i].x, list.data() + (i * each), each * sizeof(float));
  return vectors;
}

// All but its indices.
scene::Primitive read_vertices(const v1::Mesh& mesh, std::size_t count, const Field& at) {
  scene::Primitive out;
  out.shape.positions =
      vectors_of<glm::vec3>(mesh.positions(), check_list(mesh.positions(), count, 3, 3, "positions", at));
  out.shape.normals = vectors_of<glm::vec3>(mesh.normals(), check_list(mesh.normals(), count, 3, 3, "normals", at));
  out.colors = vectors_of<glm::vec4>(mesh.colors(), check_list(mesh.colors(), count, 3, 4, "colors", at, kUnit));
  out.uvs[0] = vectors_of<glm::vec2>(mesh.uvs(), check_list(mesh.uvs(), count, 2, 2, "uvs", at));
  return out;
}

void read_indices(scene::Primitive& out, const v1::Mesh& mesh, const Field& at) {
  const std::size_t count = out.shape.positions.size();
  out.indices.assign(mesh.indices().begin(), mesh.indices().end());
  if (out.indices.size() % 3 != 0)
    (at / "indices").fail(fmt::format("has {} numbers, but each triangle needs 3", out.indices.size()));
  const auto wrong = std::ranges::find_if(out.indices, [count](uint32_t index) { return index >= count; });
  if (wrong != out.indices.end()) {
    at.item("indices", wrong - out.indices.begin())
        .fail(fmt::format("is {}, but must be below {}, the number of vertices", *wrong, count));
  }
  if (!out.indices.empty()) return;
  out.topology = scene::Topology::kPoints;
  out.indices.resize(count);
  std::iota(out.indices.begin(), out.indices.end(), 0);
}

std::shared_ptr<const scene::Image> read_texels(const v1::Texels& texels, const Field& at) {
  at.count(std::max(texels.width(), texels.height()), frame::kMaxSize, "pixels a side");
  if (texels.rgba().empty() || texels.rgba().size() != uint64_t{4} * texels.width() * texels.height()) {
    (at / "rgba")
        .fail(fmt::format("has {} bytes, but must have 4 for each of {}x{} pixels, and at least one",
                          texels.rgba().size(), texels.width(), texels.height()));
  }
  return std::make_shared<const scene::Image>(scene::Image{
      .width = texels.width(), .height = texels.height(), .rgba = {texels.rgba().begin(), texels.rgba().end()}});
}

// A normal with no direction takes that of the triangles around it. Points take theirs from their neighbours.
void finish(scene::Primitive& primitive, bool finds_normals) {
  const bool cloud = primitive.topology == scene::Topology::kPoints;
  if (finds_normals && !cloud) primitive.shape.normals.assign(primitive.shape.positions.size(), glm::vec3(0));
  import::finish_shape(primitive);
  import::size_points(primitive, finds_normals);
}

}  // namespace

void read_mesh(scene::Object& object, const v1::Mesh& mesh, const JobAssets* assets, const Field& at) {
  if (mesh.positions().empty() || mesh.positions_size() % 3 != 0) {
    (at / "positions")
        .fail(fmt::format("has {} numbers, but must have x, y and z for each vertex, and at least one",
                          mesh.positions_size()));
  }
  scene::Primitive primitive = read_vertices(mesh, mesh.positions_size() / 3, at);
  read_indices(primitive, mesh, at);
  (at / "texture").text(mesh.texture());
  const bool textured = mesh.has_texels() || !mesh.texture().empty();
  if (textured && mesh.uvs().empty()) at.fail("has a texture, so it needs uvs");
  if (mesh.has_texels()) object.material.textures[scene::Slot::kBaseColor] = read_texels(mesh.texels(), at / "texels");
  if (assets == nullptr) return;

  assets->hold((kVertexBytes * primitive.shape.positions.size()) + (sizeof(uint32_t) * primitive.indices.size()) +
               mesh.texels().rgba().size());
  if (!mesh.texture().empty())
    object.material.textures[scene::Slot::kBaseColor] = assets->picture(mesh.texture(), at / "texture");
  const bool colored = textured || !primitive.colors.empty();
  const bool bare_cloud = mesh.indices().empty() && !colored;
  finish(primitive, mesh.normals().empty() && (mesh.smooth() || bare_cloud));
  import::measure_uv_density(primitive);
  const bool blends = std::ranges::any_of(primitive.colors, [](const glm::vec4& color) { return color.a < 1; });
  scene::Model model{.materials = {{.alpha_mode = blends ? scene::AlphaMode::kBlend : scene::AlphaMode::kOpaque,
                                    .double_sided = true,
                                    .base_color = {glm::vec3(colored ? 1 : 0.5F), 1},
                                    .metallic = 0,
                                    .roughness = 0.6F}},
                     .meshes = {{{0}}},
                     .nodes = {{.mesh = 0}},
                     .scenes = {{.roots = {0}}},
                     .states_axes = false};
  model.primitives.push_back(std::move(primitive));
  object.model = std::make_shared<const scene::Model>(std::move(model));
  object.own_vertices = true;
}

void change_mesh(scene::Object& object, const v1::Mesh& change, const Field& at) {
  if (!change.indices().empty() || !change.uvs().empty() || change.picture_case() != v1::Mesh::PICTURE_NOT_SET ||
      change.smooth())
    at.fail("may change only positions, normals and colors");
  if (!object.model) return;
  if (!object.own_vertices) at.fail("is given, but the object is not a mesh from arrays");
  const scene::Primitive& rest = object.model->primitives.front();
  if (!change.normals().empty() && rest.shape.normals.empty())
    (at / "normals").fail("is given, but the object's mesh has none");
  if (!change.colors().empty() && rest.colors.empty()) (at / "colors").fail("is given, but the object's mesh has none");

  scene::Primitive given = read_vertices(change, rest.shape.positions.size(), at);
  scene::Posture posture = object.posture ? *object.posture : scene::Posture();
  scene::Deformed vertices = posture.vertices ? *posture.vertices : scene::Deformed();
  if (!change.positions().empty()) vertices.shape.positions = given.shape.positions;
  if (!change.colors().empty()) vertices.colors = std::move(given.colors);
  if (!rest.shape.normals.empty() && change.positions_size() + change.normals_size() > 0) {
    given.shape.positions = vertices.shape.positions.empty() ? rest.shape.positions : vertices.shape.positions;
    given.topology = rest.topology;
    given.indices = rest.indices;
    finish(given, change.normals().empty());
    vertices.shape.normals = std::move(given.shape.normals);
  }
  posture.vertices = std::make_shared<const scene::Deformed>(std::move(vertices));
  object.posture = std::make_shared<const scene::Posture>(std::move(posture));
}

}  // namespace offstage::server
