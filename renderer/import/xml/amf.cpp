// The Additive Manufacturing File Format, plain or in a ZIP.
#include <fmt/format.h>

#include <glm/gtc/matrix_transform.hpp>
#include <map>
#include <set>

#include "common/error.h"
#include "renderer/import/building/color_materials.h"
#include "renderer/import/building/mesh_builder.h"
#include "renderer/import/building/nodes.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/xml/xml.h"
#include "renderer/import/zip_file.h"

namespace offstage::import {
namespace {

using pugi::xml_node;

double number_in(xml_node parent, const char* name) { return xml::number(parent, parent.child_value(name)); }

std::string name_of(xml_node element) {
  for (const xml_node entry : element.children("metadata")) {
    if (const std::string_view type = xml::attribute(entry, "type"); type == "name" || type == "Name")
      return entry.child_value();
  }
  return "";
}

class AmfReader {
 public:
  AmfReader(Context& context, xml_node root) : context_(context), root_(root) {}

  scene::Model read() && {
    model_.metres = xml::metres_in(xml::attribute(root_, "unit"));
    model_.upright = scene::kYUpFromZUp;
    std::set<std::string_view> placed;
    for (const xml_node element : root_.children()) {
      if (xml::is(element, "material")) colors_[xml::attribute(element, "id")] = color_of(element);
      if (xml::is(element, "object") || xml::is(element, "constellation"))
        parts_[xml::attribute(element, "id")] = element;
      if (xml::is(element, "texture")) context_.warn([] { return "textures are left out"; });
      for (const xml_node instance : element.children("instance")) placed.insert(xml::attribute(instance, "objectid"));
    }
    for (const xml_node element : root_.children()) {
      const bool part = xml::is(element, "object") || xml::is(element, "constellation");
      if (part && !placed.contains(xml::attribute(element, "id"))) place(element, std::nullopt, glm::dmat4(1), 0);
    }
    finish_model(model_);
    return std::move(model_);
  }

 private:
  std::optional<glm::vec4> color_of(xml_node owner) {
    const xml_node color = owner.child("color");
    if (!color) return std::nullopt;
    glm::vec4 levels(1);
    for (int i = 0; i < 4; ++i) {
      const xml_node channel = color.child(std::array{"r", "g", "b", "a"}[i]);
      const std::optional<double> level = channel.empty() ? 1 : parse_number(trim(channel.child_value()));
      if (!level) {
        context_.warn([] { return "colours that are formulas are ignored"; });
        return std::nullopt;
      }
      levels[i] = glm::clamp(float_or_zero(*level), 0.0F, 1.0F);
    }
    // The standard makes `a` the transparency, and most writers the opacity. Neither means an invisible part.
    return glm::vec4(glm::vec3(vertex_color(levels)), levels.a > 0 ? levels.a : 1);
  }

  // A triangle's colour comes before its vertices', then its volume's, its object's and its material's.
  void add_volume(xml_node volume, const glm::vec4& color, std::span<const std::optional<glm::vec4>> vertex_colors,
                  MeshBuilder& builder) {
    const uint32_t plain = materials_.of(color);
    for (const xml_node triangle : volume.children("triangle")) {
      const std::optional<glm::vec4> own = color_of(triangle);
      std::array<Corner, 3> corners;
      bool painted = false;
      for (std::size_t i = 0; i < 3; ++i) {
        const uint32_t point = xml::whole(triangle, triangle.child_value(std::array{"v1", "v2", "v3"}[i]));
        const std::optional<glm::vec4> paint = own || point >= vertex_colors.size() ? own : vertex_colors[point];
        corners[i] = {.point = point, .color = {glm::vec3(paint.value_or(color)), 1}};
        painted = painted || paint;
      }
      for (Corner& corner : corners) corner.color = painted ? corner.color : glm::vec4(1);
      builder.add_face(painted ? materials_.of({1, 1, 1, color.a}) : plain, corners);
    }
  }

  std::optional<uint32_t> read_mesh(xml_node object) {
    const xml_node mesh = object.child("mesh");
    MeshBuilder builder(context_);
    std::vector<std::optional<glm::vec4>> vertex_colors;
    for (const xml_node vertex : mesh.child("vertices").children("vertex")) {
      const xml_node at = vertex.child("coordinates");
      builder.add_point({number_in(at, "x"), number_in(at, "y"), number_in(at, "z")});
      vertex_colors.push_back(color_of(vertex));
      if (!vertex.child("normal").empty()) context_.warn([] { return "curved triangles are drawn flat"; });
    }
    for (const xml_node volume : mesh.children("volume")) {
      std::optional<glm::vec4> color = color_of(volume);
      if (!color) color = color_of(object);
      if (!color) color = colors_[xml::attribute(volume, "materialid")];
      add_volume(volume, color.value_or(plain_material().base_color), vertex_colors, builder);
    }
    return std::move(builder).finish(model_);
  }

  void place(xml_node part, std::optional<uint32_t> parent, const glm::dmat4& transform, std::size_t depth) {
    context_.check_depth(depth);
    const auto [mesh, added] = meshes_.try_emplace(part);
    if (added) mesh->second = read_mesh(part);
    const uint32_t node =
        add_node(context_, model_, parent, {.name = name_of(part), .matrix = transform, .mesh = mesh->second});
    for (const xml_node instance : part.children("instance")) {
      const std::string_view id = xml::attribute(instance, "objectid");
      if (!parts_.contains(id))
        throw Error(Reason::kInvalidAsset,
                    fmt::format("an instance is of the object {}, which the file lacks", quote(id)));
      const auto value = [&](const char* name) { return instance.child(name).empty() ? 0 : number_in(instance, name); };
      glm::dmat4 moved = glm::translate(glm::dmat4(1), {value("deltax"), value("deltay"), value("deltaz")});
      for (int axis = 2; axis >= 0; --axis)
        moved = glm::rotate(moved, glm::radians(value(std::array{"rx", "ry", "rz"}[axis])), glm::dmat3(1)[axis]);
      place(parts_.at(id), node, moved, depth + 1);
    }
  }

  Context& context_;
  xml_node root_;
  scene::Model model_;
  std::map<std::string_view, xml_node> parts_;
  std::map<std::string_view, std::optional<glm::vec4>> colors_;  // Of the file's materials.
  ColorMaterials materials_{context_, model_};
  std::map<xml_node, std::optional<uint32_t>> meshes_;
};

std::string unpacked(Context& context, std::string_view bytes) {
  if (!is_zip(bytes)) return std::string(bytes);
  const ZipFile zip(context, bytes);
  for (const auto& [name, index] : zip.entries()) {
    if (zip.entries().size() == 1 || detect_format(name, "") == Format::kAmf) return zip.inflate(name);
  }
  throw Error(Reason::kInvalidAsset, "the packed AMF file holds no .amf file");
}

}  // namespace

scene::Model read_amf(Context& context, std::string_view /*name*/, std::string_view bytes) {
  const xml::Document document(context, unpacked(context, bytes), "amf");
  return AmfReader(context, document.root()).read();
}

}  // namespace offstage::import
