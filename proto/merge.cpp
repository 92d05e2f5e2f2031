#include "proto/merge.h"

#include <algorithm>
#include <array>
#include <map>

#undef GetMessage  // Of windows.h, which gRPC includes.

namespace offstage {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

void make_way(v1::Camera& base, const v1::Camera& change) {
  if (change.has_parent() && is_mounted(change) != is_mounted(base)) {  // They were in other axes.
    clear_placement(base);
    base.clear_target();
    base.clear_up();
  }
  if (!placements(change).empty()) {
    const v1::Orbit orbit = base.orbit();
    clear_placement(base);
    if (change.has_orbit()) *base.mutable_orbit() = orbit;
  } else if (change.axes() != v1::Camera::AXES_UNSPECIFIED && change.axes() != base.axes()) {
    // The two kinds of axes differ in the signs of Y and Z, which are the second and third columns.
    for (int i = 0; i < base.world_from_camera_size(); ++i) {
      if (i % 4 == 1 || i % 4 == 2) base.set_world_from_camera(i, -base.world_from_camera(i));
    }
  }
}

// Protobuf's own merge would lengthen a vector, and mix two transforms or two sets of intrinsics.
void clear_replaced(Message& base, const Message& change) {
  if (base.GetDescriptor() == v1::Camera::descriptor()) {
    make_way(static_cast<v1::Camera&>(base), static_cast<const v1::Camera&>(change));
  }
  const google::protobuf::Reflection& fields = *change.GetReflection();
  std::vector<const FieldDescriptor*> given;
  fields.ListFields(change, &given);
  for (const FieldDescriptor* field : given) {
    const auto* type = field->message_type();
    const std::array wholes{v1::Transform::descriptor(), v1::Intrinsics::descriptor(), v1::Distortion::descriptor(),
                            v1::CameraParent::descriptor()};
    if (field->is_repeated() || std::ranges::count(wholes, type) > 0) {
      fields.ClearField(&base, field);
    } else if (type != nullptr) {
      clear_replaced(*fields.MutableMessage(&base, field), fields.GetMessage(change, field));
    }
  }
}

}  // namespace

std::vector<std::string_view> placements(const v1::Camera& camera) {
  std::vector<std::string_view> given;
  if (camera.has_orbit()) given.emplace_back("orbit");
  if (!camera.eye().empty()) given.emplace_back("eye");
  if (!camera.world_from_camera().empty()) given.emplace_back("world_from_camera");
  if (!camera.from_model().empty()) given.emplace_back("from_model");
  return given;
}

bool is_mounted(const v1::Camera& camera) {
  return camera.parent().object_case() != v1::CameraParent::OBJECT_NOT_SET || !camera.parent().node().empty();
}

void clear_placement(v1::Camera& camera) {
  camera.clear_orbit();
  camera.clear_eye();
  camera.clear_world_from_camera();
  camera.clear_from_model();
}

void merge(v1::ObjectChange& base, v1::ObjectChange change) {
  std::vector<v1::Material> materials(change.materials().begin(), change.materials().end());
  if (change.has_material()) materials.insert(materials.begin(), change.material());
  for (const v1::Material& material : materials) {
    const auto known = std::ranges::find(*base.mutable_materials(), material.name(), &v1::Material::name);
    merge(known != base.mutable_materials()->end() ? *known : *base.add_materials(), material);
  }
  for (const auto& [name, position] : change.joints()) (*base.mutable_joints())[name] = position;
  std::map<std::string, v1::Transform*> nodes;
  for (v1::NodeChange& node : *base.mutable_nodes()) nodes[node.name()] = node.mutable_transform();
  for (const v1::NodeChange& node : change.nodes()) {
    v1::Transform*& known = nodes[node.name()];
    // Parts cannot be merged into a matrix, so they follow it.
    if (known == nullptr || (!known->matrix().empty() && node.transform().matrix().empty())) {
      known = (*base.add_nodes() = node).mutable_transform();
      continue;
    }
    if (!node.transform().matrix().empty()) {
      known->Clear();
    } else if (node.transform().rotation_size() + node.transform().euler_size() > 0) {
      known->clear_rotation();
      known->clear_euler();
    }
    merge(*known, node.transform());
  }
  if (!change.mesh().positions().empty()) base.mutable_mesh()->clear_normals();
  change.clear_joints();
  change.clear_nodes();
  change.clear_material();
  change.clear_materials();
  merge(static_cast<Message&>(base), change);
}

void merge(Message& base, const Message& change) {
  clear_replaced(base, change);
  base.MergeFrom(change);
}

}  // namespace offstage
