#include "renderer/import/xml/urdf_joints.h"

#include <fmt/format.h>

#include "renderer/import/geometry.h"
#include "renderer/import/json.h"

namespace offstage::import::urdf {
namespace {

using pugi::xml_node;
using scene::JointKind;

double number_or(xml_node element, const char* attribute, double otherwise) {
  const std::string_view text = xml::attribute(element, attribute);
  return text.empty() ? otherwise : xml::number(element, text);
}

scene::Joint read_joint(Context& context, xml_node element, uint32_t node) {
  scene::Joint joint{.name = std::string(xml::attribute(element, "name")), .node = node};
  const std::string_view type = xml::attribute(element, "type");
  if (type == "fixed") return joint;
  joint.kind = type == "prismatic" ? JointKind::kPrismatic : JointKind::kFree;
  if (type == "revolute" || type == "continuous") joint.kind = JointKind::kRevolute;
  if (!joint.moves()) return joint;

  glm::dvec3 axis = joint.axis;
  xml::read_numbers(element.child("axis"), element.child("axis").attribute("xyz").value(), {&axis[0], 3});
  if (direction(axis) == glm::dvec3(0)) {
    context.warn([&] { return fmt::format("the joint {} has no axis, so it takes X", quote(joint.name)); });
  } else {
    joint.axis = direction(axis);
  }
  if (const xml_node limit = element.child("limit"); !limit.empty() && type != "continuous")
    joint.limits = {number_or(limit, "lower", 0), number_or(limit, "upper", 0)};
  return joint;
}

}  // namespace

std::vector<scene::Joint> read_joints(Context& context, xml_node robot,
                                      const std::map<std::string_view, uint32_t>& nodes) {
  constexpr int kLongestChain = 16;
  std::vector<scene::Joint> joints;
  std::vector<xml_node> mimics;
  std::map<std::string_view, uint32_t> indices;
  for (const xml_node element : robot.children("joint")) {
    indices.emplace(xml::attribute(element, "name"), joints.size());
    joints.push_back(read_joint(context, element, nodes.at(xml::attribute(element.child("child"), "link"))));
    mimics.push_back(element.child("mimic"));
  }
  for (uint32_t i = 0; i < joints.size(); ++i) {
    scene::Joint& joint = joints[i];
    uint32_t leader = i;
    for (int step = 0; step < kLongestChain && indices.contains(xml::attribute(mimics[leader], "joint")); ++step) {
      joint.offset += joint.multiplier * number_or(mimics[leader], "offset", 0);
      joint.multiplier *= number_or(mimics[leader], "multiplier", 1);
      leader = indices.at(xml::attribute(mimics[leader], "joint"));
    }
    if (!mimics[leader].empty()) {
      context.warn([&] { return fmt::format("the joint {} mimics none that moves by itself", quote(joint.name)); });
    } else if (leader != i) {
      joint.follows = leader;
    }
  }
  return joints;
}

}  // namespace offstage::import::urdf
