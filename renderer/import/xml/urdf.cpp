// The Unified Robot Description Format. Each link is a node, with one mesh for all its visuals.
#include <fmt/format.h>

#include <glm/gtc/matrix_transform.hpp>
#include <map>
#include <set>

#include "common/error.h"
#include "renderer/import/building/nodes.h"
#include "renderer/import/building/solids.h"
#include "renderer/import/building/texture_pool.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/text.h"
#include "renderer/import/xml/urdf_joints.h"
#include "renderer/import/xml/urdf_meshes.h"
#include "renderer/import/xml/xml.h"

namespace offstage::import {
namespace {

using pugi::xml_node;

[[noreturn]] void fail(const std::string& problem) { throw Error(Reason::kInvalidAsset, problem); }

template <glm::length_t kLength>
glm::vec<kLength, double> vector_of(xml_node element, const char* attribute, glm::vec<kLength, double> vector) {
  xml::read_numbers(element, element.attribute(attribute).value(), {&vector[0], kLength});
  return vector;
}

glm::dmat4 origin_of(xml_node owner) {
  const xml_node origin = owner.child("origin");
  const glm::dvec3 angles = vector_of(origin, "rpy", glm::dvec3(0));
  glm::dmat4 matrix = glm::translate(glm::dmat4(1), vector_of(origin, "xyz", glm::dvec3(0)));
  for (int axis = 2; axis >= 0; --axis) matrix = glm::rotate(matrix, angles[axis], glm::dmat3(1)[axis]);
  return matrix;
}

std::string_view name_of(xml_node element) { return xml::attribute(element, "name"); }

class RobotReader {
 public:
  RobotReader(Context& context, std::string_view name, xml_node robot)
      : context_(context), name_(name), robot_(robot) {}

  scene::Model read() && {
    if (!robot_.find_node([](xml_node node) { return std::string_view(node.name()).starts_with("xacro:"); }).empty()) {
      throw Error(Reason::kUnsupportedExtension,
                  "it has Xacro's macros: expand them with \"xacro robot.xacro -o robot.urdf\"");
    }
    index();
    for (const xml_node link : robot_.children("link")) {
      if (!children_.contains(name_of(link))) place(link, std::nullopt, glm::dmat4(1), 0);
    }
    if (model_.nodes.size() < links_.size()) fail("its joints form a loop");
    model_.joints = urdf::read_joints(context_, robot_, nodes_);
    model_.upright = scene::kYUpFromZUp;
    if (model_.meshes.empty()) fail("no link has a visual");
    finish_model(model_);
    return std::move(model_);
  }

 private:
  void index() {
    const auto define = [&](xml_node material) {
      if (!material.first_child().empty()) definitions_.emplace(name_of(material), material);
    };
    for (const xml_node material : robot_.children("material")) define(material);
    for (const xml_node link : robot_.children("link")) {
      if (!links_.emplace(name_of(link), link).second)
        fail(fmt::format("two links are called {}", quote(name_of(link))));
      for (const xml_node visual : link.children("visual")) define(visual.child("material"));
    }
    for (const xml_node joint : robot_.children("joint")) {
      const auto end = [&](const char* which) {
        const std::string_view link = xml::attribute(joint.child(which), "link");
        if (!links_.contains(link))
          fail(fmt::format("the joint {} has the {} {}, but there is no such link", quote(name_of(joint)), which,
                           quote(link)));
        return link;
      };
      joints_.emplace(end("parent"), joint);
      if (!children_.insert(end("child")).second)
        fail(fmt::format("the link {} is the child of two joints", quote(end("child"))));
    }
  }

  void place(xml_node link, std::optional<uint32_t> parent, const glm::dmat4& origin, std::size_t depth) {
    context_.check_depth(depth);
    MeshBuilder mesh(context_);
    within("the link " + quote(name_of(link)), [&] {
      for (const xml_node visual : link.children("visual")) add_visual(visual, mesh);
    });
    const uint32_t node =
        add_node(context_, model_, parent,
                 {.name = std::string(name_of(link)), .matrix = origin, .mesh = std::move(mesh).finish(model_)});
    nodes_[name_of(link)] = node;
    const auto [first, end] = joints_.equal_range(name_of(link));
    for (auto joint = first; joint != end; ++joint) {
      place(links_.at(xml::attribute(joint->second.child("child"), "link")), node, origin_of(joint->second), depth + 1);
    }
  }

  // No element gives the plain one.
  uint32_t material_of(xml_node element) {
    const auto [known, added] = materials_.try_emplace(element);
    if (!added) return known->second;
    scene::Material material = plain_material();
    if (const xml_node color = element.child("color")) {
      const glm::vec4 levels(glm::clamp(vector_of(color, "rgba", glm::dvec4(1)), 0.0, 1.0));
      material.base_color = {glm::vec3(vertex_color(levels)), levels.a};
    }
    if (const std::string_view file = xml::attribute(element.child("texture"), "filename"); !file.empty()) {
      pool_.set_base_color(material, pool_.load(context_.locate(name_, file),
                                                [&] { return "the material " + quote(name_of(element)); }));
    }
    return known->second = add_material(context_, model_, material,
                                        element.empty() ? std::nullopt : std::optional<std::string>(name_of(element)));
  }

  void add_visual(xml_node visual, MeshBuilder& mesh) {
    xml_node material = visual.child("material");
    if (!material.empty() && material.first_child().empty()) {
      const std::string_view name = name_of(material);
      material = definitions_[name];
      if (material.empty()) context_.warn([&] { return fmt::format("the material {} is not defined", quote(name)); });
    }
    const xml_node shape =
        visual.child("geometry").find_child([](xml_node child) { return child.type() == pugi::node_element; });
    const Placed to{mesh, material_of(material), origin_of(visual)};
    const auto size = [&](const char* attribute) { return xml::number(shape, xml::attribute(shape, attribute)); };
    if (xml::is(shape, "box")) {
      add_box(to, vector_of(shape, "size", glm::dvec3(1)));
    } else if (xml::is(shape, "cylinder")) {
      add_frustum(to, size("radius"), size("radius"), size("length"));
    } else if (xml::is(shape, "sphere") || xml::is(shape, "capsule")) {
      add_capsule(to, size("radius"), xml::is(shape, "capsule") ? size("length") : 0);
    } else if (xml::is(shape, "mesh")) {
      files_.add(context_.locate(name_, xml::attribute(shape, "filename")),
                 glm::scale(to.mesh_from_solid, vector_of(shape, "scale", glm::dvec3(1))),
                 material.empty() ? std::nullopt : std::optional(to.material), mesh);
    } else {
      context_.warn([&] { return fmt::format("a visual whose geometry is {} is left out", quote(shape.name())); });
    }
  }

  Context& context_;
  std::string_view name_;
  xml_node robot_;
  scene::Model model_;
  TexturePool pool_{context_, model_};
  urdf::MeshFiles files_{context_, model_};
  std::map<std::string_view, xml_node> links_;
  std::map<std::string_view, uint32_t> nodes_;        // Of the links.
  std::multimap<std::string_view, xml_node> joints_;  // By their parents.
  std::set<std::string_view> children_;
  std::map<std::string_view, xml_node> definitions_;
  std::map<xml_node, uint32_t> materials_;
};

}  // namespace

scene::Model read_urdf(Context& context, std::string_view name, std::string_view bytes) {
  const xml::Document document(context, std::string(text_of(bytes)), "robot");
  return RobotReader(context, name, document.root()).read();
}

}  // namespace offstage::import
