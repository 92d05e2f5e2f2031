#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/geometry.h"
#include "renderer/import/images.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/mesh_files.h"
#include "renderer/import/mesh_files/ply_file.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/names.h"

namespace offstage::import {
namespace {

using Names = std::initializer_list<std::string_view>;

// Three properties that are read together, if the element has them all.
class Triple {
 public:
  Triple(const PlyElement& element, Names x, Names y, Names z)
      : columns_{element.find(x), element.find(y), element.find(z)} {
    if (*this) full_ = element.properties[*columns_[0]].type->full;
  }

  explicit operator bool() const { return columns_[0] && columns_[1] && columns_[2]; }
  bool partial() const { return !*this && (columns_[0] || columns_[1] || columns_[2]); }
  glm::dvec3 vector(const PlyRow& row) const {
    return {row[*columns_[0]][0], row[*columns_[1]][0], row[*columns_[2]][0]};
  }
  glm::vec4 color(const PlyRow& row) const { return vertex_color(vector(row) / full_); }

 private:
  std::array<std::optional<std::size_t>, 3> columns_;
  double full_ = 1;
};

glm::vec3 to_floats(const glm::dvec3& vector) {
  return {float_or_zero(vector.x), float_or_zero(vector.y), float_or_zero(vector.z)};
}

// The corner from which a fan of triangles covers a polygon: its inward corner, if it has one.
std::size_t fan_corner(std::span<const uint32_t> polygon, const std::vector<glm::vec3>& positions) {
  if (polygon.size() <= 3) return 0;
  const auto at = [&](std::size_t i) { return glm::dvec3(positions[polygon[i % polygon.size()]]); };
  glm::dvec3 normal(0);
  for (std::size_t i = 1; i < polygon.size(); ++i) normal += glm::cross(at(i) - at(0), at(i + 1) - at(0));
  for (std::size_t i = 1; i <= polygon.size(); ++i) {
    if (glm::dot(glm::cross(at(i) - at(i - 1), at(i + 1) - at(i)), normal) < 0) return i % polygon.size();
  }
  return 0;
}

class PlyReader {
 public:
  PlyReader(Context& context, std::string_view bytes) : context_(context), file_(bytes) {}

  scene::Model read() {
    for (const PlyElement& element : file_.elements()) {
      if (element.name == "vertex" && usable_.empty()) {
        read_vertices(element);
      } else if (element.name == "face" && primitive_.indices.empty()) {
        read_faces(element);
      } else {
        for (uint64_t i = 0; i < element.count; ++i) file_.next_row(element);
        context_.warn([&] { return fmt::format("the element {} is ignored", quote(element.name)); });
      }
    }
    if (primitive_.indices.empty()) list_points();
    if (primitive_.indices.empty()) throw Error(Reason::kInvalidAsset, "the PLY file has no faces and no points");
    gather_vertices();

    scene::Model model{.materials = {plain_material()},
                       .meshes = {{.primitives = {0}}},
                       .nodes = {{.translation = origin_.value_or(glm::dvec3(0)), .mesh = 0}},
                       .scenes = {{.roots = {0}}}};
    model.primitives.push_back(std::move(primitive_));
    return model;
  }

 private:
  void warn_if_partial(const Triple& triple, std::string_view names) {
    if (!triple.partial()) return;
    context_.warn([&] { return fmt::format("only some of the properties {} are there, so they are ignored", names); });
  }

  Triple colors_of(const PlyElement& element) {
    const Triple color(element, {"red", "r", "diffuse_red"}, {"green", "g", "diffuse_green"},
                       {"blue", "b", "diffuse_blue"});
    warn_if_partial(color, "red, green and blue");
    return color;
  }

  void read_vertices(const PlyElement& element) {
    context_.spend(Resource::kVertices, element.count, [] { return "the file"; });
    const Triple position(element, {"x"}, {"y"}, {"z"});
    if (!position) throw Error(Reason::kInvalidAsset, "the PLY file's vertices need the properties x, y and z");
    const Triple normal(element, {"nx"}, {"ny"}, {"nz"});
    const Triple color = colors_of(element);
    warn_if_partial(normal, "nx, ny and nz");
    const auto u = element.find({"s", "u", "texture_u", "texture_s"});
    const auto v = element.find({"t", "v", "texture_v", "texture_t"});
    for (uint64_t i = 0; i < element.count; ++i) {
      const PlyRow& row = file_.next_row(element);
      const glm::dvec3 point = position.vector(row);
      usable_.push_back(std::abs(point.x) + std::abs(point.y) + std::abs(point.z) < 1e38);
      // Surveys use map coordinates, for which floats are too coarse: the node takes the distance.
      constexpr double kFarAway = 1e4;
      if (!origin_ && usable_.back()) origin_ = glm::length(point) > kFarAway ? glm::round(point) : glm::dvec3(0);
      primitive_.shape.positions.push_back(to_floats(point - origin_.value_or(glm::dvec3(0))));
      if (normal) primitive_.shape.normals.push_back(to_floats(normal.vector(row)));
      if (color) primitive_.colors.push_back(color.color(row));
      if (u && v) primitive_.uvs[0].push_back(vertex_uv(row[*u][0], row[*v][0]));
    }
  }

  uint32_t checked_vertex(double index, uint64_t face) const {
    const bool present = index >= 0 && index < static_cast<double>(usable_.size());
    if (present && usable_[static_cast<uint32_t>(index)]) return static_cast<uint32_t>(index);
    const std::string problem =
        present ? "its position is not finite" : fmt::format("only {} come before the faces", usable_.size());
    throw Error(Reason::kInvalidAsset, fmt::format("face {} uses vertex {}, but {}", face, index, problem));
  }

  void read_faces(const PlyElement& element) {
    const auto list = element.find({"vertex_indices", "vertex_index"}, true);
    if (!list) throw Error(Reason::kInvalidAsset, "the PLY file's faces need the list vertex_indices");
    const auto texcoord = element.find({"texcoord"}, true);
    const Triple color = colors_of(element);
    const LazyText what = [] { return "a face"; };
    std::vector<uint32_t> polygon;
    for (uint64_t face = 0; face < element.count; ++face) {
      const PlyRow& row = file_.next_row(element);
      polygon.clear();
      for (const double index : row[*list]) polygon.push_back(checked_vertex(index, face));
      if (polygon.size() < 3) continue;
      context_.spend(Resource::kTriangles, polygon.size() - 2, what);
      const std::size_t first = fan_corner(polygon, primitive_.shape.positions);
      for (std::size_t i = 1; i + 1 < polygon.size(); ++i) {
        for (const std::size_t corner : {first, (first + i) % polygon.size(), (first + i + 1) % polygon.size()}) {
          primitive_.indices.push_back(polygon[corner]);
          if (color && primitive_.colors.empty()) corner_colors_.push_back(color.color(row));
          if (!texcoord) continue;
          const std::vector<double>& uvs = row[*texcoord];
          const bool whole = uvs.size() == 2 * polygon.size();
          corner_uvs_.push_back(whole ? vertex_uv(uvs[2 * corner], uvs[2 * corner + 1]) : glm::vec2(0));
        }
      }
    }
  }

  // Depth cameras write NaN for the points that they did not see.
  void list_points() {
    context_.spend(Resource::kTriangles, usable_.size(), [] { return "the point cloud"; });
    primitive_.topology = scene::Topology::kPoints;
    for (uint32_t i = 0; i < usable_.size(); ++i) {
      if (usable_[i]) primitive_.indices.push_back(i);
    }
  }

  void gather_vertices() {
    if (corner_uvs_.empty() && corner_colors_.empty()) {
      select_vertices(primitive_, compact(primitive_.indices));
      return;
    }
    select_vertices(primitive_, primitive_.indices);
    std::iota(primitive_.indices.begin(), primitive_.indices.end(), 0U);
    if (!corner_uvs_.empty()) primitive_.uvs[0] = std::move(corner_uvs_);
    if (!corner_colors_.empty()) primitive_.colors = std::move(corner_colors_);
  }

  Context& context_;
  PlyFile file_;
  scene::Primitive primitive_;
  std::vector<bool> usable_;  // For each vertex, whether its position is finite.
  std::optional<glm::dvec3> origin_;
  std::vector<glm::vec2> corner_uvs_;
  std::vector<glm::vec4> corner_colors_;
};

void add_texture(Context& context, const std::string& file, scene::Model& model) {
  if (const auto bytes = context.find(file)) {
    model.images = decode_images(context, std::array{EncodedImage{*bytes, [&] { return quote(file); }}});
  } else {
    report_missing_texture(context, file, [] { return "its TextureFile comment"; });
    model.images = {placeholder_image()};
  }
  model.materials[0].base_color = glm::vec4(1);
  model.materials[0].texture(scene::Slot::kBaseColor).image = 0;
}

}  // namespace

scene::Model read_ply(Context& context, std::string_view name, std::string_view bytes) {
  scene::Model model = PlyReader(context, bytes).read();
  const std::optional<std::string_view> texture = ply_texture(bytes);
  if (texture && !model.primitives[0].uvs[0].empty()) add_texture(context, resolve_path(name, *texture), model);
  finish_geometry(model);
  return model;
}

}  // namespace offstage::import
