// PLY meshes and point clouds.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/images.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/ply_file.h"
#include "renderer/import/mesh_files/polygons.h"
#include "renderer/import/mesh_files/splats.h"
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
    if (*this) whole_ = element.properties[*columns_[0]].type->whole;
  }

  explicit operator bool() const { return columns_[0] && columns_[1] && columns_[2]; }
  bool partial() const { return !*this && (columns_[0] || columns_[1] || columns_[2]); }
  bool whole_numbers() const { return whole_; }
  glm::dvec3 vector(const PlyRow& row) const {
    return {row[*columns_[0]][0], row[*columns_[1]][0], row[*columns_[2]][0]};
  }
  glm::vec3 color(const PlyRow& row) const { return color_or_none(vector(row)); }

 private:
  std::array<std::optional<std::size_t>, 3> columns_;
  bool whole_ = false;
};

// Exporters fill in a colour that nobody chose with white, or with a grey.
bool is_blank(const std::vector<glm::vec3>& colors) {
  return std::ranges::all_of(colors, [&](const glm::vec3& color) { return color == glm::vec3(colors[0].r); });
}

class PlyReader {
 public:
  // A face's material is 1 more than the number of its texture, or 0 for none.
  PlyReader(Context& context, PlyFile& file, std::size_t textures)
      : context_(context), file_(file), textures_(textures) {}

  Polygons read() && {
    for (const PlyElement& element : file_.elements()) {
      if (element.name == "vertex" && polygons_.positions.empty()) {
        read_vertices(element);
      } else if (element.name == "face" || element.name == "tristrips") {
        read_faces(element);
      } else {
        uint64_t rows = 0;
        while (file_.next_row(element) != nullptr) ++rows;
        if (rows > 0) context_.warn([&] { return fmt::format("the element {} is ignored", quote(element.name)); });
      }
    }
    if (polygons_.faces.empty()) {
      polygons_.add_cloud(context_, 0, static_cast<uint32_t>(polygons_.positions.size()));
      for (Face& cloud : polygons_.faces) cloud.material = material_of(0, polygons_.uvs.per_position);
    }
    if (!face_colors_.values.empty() && is_blank(polygons_.colors.values)) polygons_.colors = std::move(face_colors_);
    if (!face_uvs_.values.empty()) polygons_.uvs = std::move(face_uvs_);
    return std::move(polygons_);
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
    const LazyText what = [] { return "the file"; };
    context_.spend(Resource::kVertices, element.count, what);
    const Triple position(element, {"x"}, {"y"}, {"z"});
    if (!position) throw Error(Reason::kInvalidAsset, "the PLY file's vertices need the properties x, y and z");
    const Triple normal(element, {"nx"}, {"ny"}, {"nz"});
    const Triple color = colors_of(element);
    warn_if_partial(normal, "nx, ny and nz");
    const auto u = element.find({"s", "u", "texture_u", "texture_s"});
    const auto v = element.find({"t", "v", "texture_v", "texture_t"});

    while (const PlyRow* row = file_.next_row(element)) {
      if (polygons_.positions.size() >= element.count) context_.spend(Resource::kVertices, 1, what);
      polygons_.positions.push_back(position.vector(*row));
      if (normal) polygons_.normals.values.push_back(floats_or_zero(normal.vector(*row)));
      if (color) polygons_.colors.values.push_back(color.color(*row));
      if (u && v) polygons_.uvs.values.push_back(vertex_uv((*row)[*u][0], (*row)[*v][0]));
    }
    polygons_.normals.per_position = polygons_.colors.per_position = true;
    polygons_.uvs.per_position = u && v;
    normalise_colors(polygons_.colors.values, color.whole_numbers());
  }

  uint32_t material_of(double texture, bool has_uvs) const {
    if (!has_uvs || textures_ == 0 || !(texture >= 0)) return 0;
    if (texture < static_cast<double>(textures_)) return static_cast<uint32_t>(texture) + 1;
    throw Error(Reason::kInvalidAsset,
                fmt::format("a face has texnumber {}, but only {} TextureFile comments are there", texture, textures_));
  }

  void read_faces(const PlyElement& element) {
    const auto list = element.find({"vertex_indices", "vertex_index"}, true);
    const auto texcoord = element.find({"texcoord"}, true);
    const auto texnumber = element.find({"texnumber"});
    const Triple color = colors_of(element);

    for (uint64_t number = 0; const PlyRow* row = file_.next_row(element); ++number) {
      if (!list) throw Error(Reason::kInvalidAsset, "the PLY file's faces need the list vertex_indices");
      const std::vector<double>& indices = (*row)[*list];
      const std::size_t first = polygons_.corners.size();
      const bool has_uvs = texcoord && (*row)[*texcoord].size() == 2 * indices.size();
      const Face face{.material =
                          material_of(texnumber ? (*row)[*texnumber][0] : 0, has_uvs || polygons_.uvs.per_position)};
      const auto add_corner = [&](std::size_t i) {
        if (has_uvs)
          face_uvs_.add(polygons_.corners.size(), vertex_uv((*row)[*texcoord][2 * i], (*row)[*texcoord][2 * i + 1]));
        polygons_.corners.push_back(checked_vertex(indices[i], number));
      };

      if (element.name == "tristrips") {
        // -1 starts another strip, and every second triangle of one runs backwards.
        for (std::size_t i = 0, length = 0; i < indices.size(); ++i) {
          length = indices[i] == -1 ? 0 : length + 1;
          if (length < 3) continue;
          for (const std::size_t corner : {i - 1 - length % 2, i - 2 + length % 2, i}) add_corner(corner);
          end_face(face);
        }
      } else if (indices.size() >= 3) {
        for (std::size_t i = 0; i < indices.size(); ++i) add_corner(i);
        end_face(face);
      } else {
        ++polygons_.short_faces;
      }

      if (!color) continue;
      for (std::size_t corner = first; corner < polygons_.corners.size(); ++corner) {
        face_colors_.set(corner, static_cast<uint32_t>(face_colors_.values.size()));
      }
      face_colors_.values.push_back(color.color(*row));
    }
    if (color) normalise_colors(face_colors_.values, color.whole_numbers());
  }

  uint32_t checked_vertex(double index, uint64_t face) const {
    const std::size_t count = polygons_.positions.size();
    if (index >= 0 && index < static_cast<double>(count)) return static_cast<uint32_t>(index);
    throw Error(Reason::kInvalidAsset,
                fmt::format("face {} uses vertex {}, but only {} come before the faces", face, index, count));
  }

  void end_face(const Face& face) {
    polygons_.end_face(face);
    context_.spend(Resource::kTriangles, polygons_.faces.back().count - 2, [] { return "a face"; });
  }

  Context& context_;
  PlyFile& file_;
  std::size_t textures_;
  Polygons polygons_;
  Attribute<glm::vec2> face_uvs_;
  Attribute<glm::vec3> face_colors_;
};

scene::Image load_texture(Context& context, const std::string& file) {
  if (const auto bytes = context.find(file)) {
    return std::move(load_images(context, std::array{EncodedImage{*bytes, [&] { return quote(file); }}}).front());
  }
  report_missing_texture(context, file, [] { return "its TextureFile comment"; });
  return placeholder_image();
}

}  // namespace

scene::Model read_ply(Context& context, std::string_view name, std::string_view bytes) {
  PlyFile file(context, bytes);
  if (std::optional<scene::Model> splats = read_splats(context, file)) return std::move(*splats);
  const std::vector<std::string_view> textures = ply_textures(bytes);
  Polygons polygons = PlyReader(context, file, textures.size()).read();

  context.spend(Resource::kBytes, textures.size() * sizeof(scene::Material), [] { return "the TextureFile comments"; });
  scene::Model model{.materials = std::vector(textures.size() + 1, plain_material())};
  for (const Face& face : polygons.faces) {
    scene::Material& material = model.materials[face.material];
    if (face.material == 0 || material.texture(scene::Slot::kBaseColor).present()) continue;
    material.base_color = glm::vec4(1);
    material.texture(scene::Slot::kBaseColor).image = static_cast<int32_t>(model.images.size());
    model.images.push_back(load_texture(context, resolve_path(name, textures[face.material - 1])));
    model.images.back().name = textures[face.material - 1];
  }
  add_polygons(context, std::move(polygons), model);
  return model;
}

}  // namespace offstage::import
