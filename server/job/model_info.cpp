#include "server/job/model_info.h"

#include <array>
#include <glm/trigonometric.hpp>
#include <map>
#include <set>

#include "proto/utf8.h"
#include "renderer/scene/extent.h"

namespace offstage::server {
namespace {

std::string text(std::string_view name) { return valid_utf8(name, kMaxNameBytes); }

uint64_t elements_of(const scene::Primitive& primitive, scene::Topology topology) {
  return primitive.topology == topology ? primitive.indices.size() / (3 - static_cast<std::size_t>(topology)) : 0;
}

void add_drawn(v1::ModelInfo& info, scene::Object object, std::optional<double> time, scene::WorldAxes world) {
  object.visible = true;
  if (!object.time) object.time = time;
  const std::shared_ptr<const scene::PosedScene> scene = scene::pose({&object, 1}).scene;
  const scene::Bounds bounds = world.out(scene::tight_bounds(*scene));
  for (int axis = 0; axis < 3; ++axis) {
    info.mutable_bounds()->add_min(bounds.empty() ? 0 : bounds.min[axis] + 0.0);
    info.mutable_bounds()->add_max(bounds.empty() ? 0 : bounds.max[axis] + 0.0);
  }
  for (const scene::Piece& piece : scene->pieces) {
    const scene::Primitive& primitive = object.model->primitives[piece.primitive];
    info.set_triangles(info.triangles() + elements_of(primitive, scene::Topology::kTriangles));
    info.set_lines(info.lines() + elements_of(primitive, scene::Topology::kLines));
    info.set_points(info.points() + elements_of(primitive, scene::Topology::kPoints));
    info.set_vertices(info.vertices() + primitive.shape.positions.size());
  }
}

void add_nodes(v1::ModelInfo& info, const scene::Model& model) {
  std::vector<uint64_t> triangles;
  for (const scene::Mesh& mesh : model.meshes) {
    uint64_t& sum = triangles.emplace_back();
    for (const uint32_t index : mesh.primitives)
      sum += elements_of(model.primitives[index], scene::Topology::kTriangles);
  }
  for (const scene::Node& node : model.nodes) {
    v1::NodeInfo& entry = *info.add_nodes();
    entry.set_name(text(node.name));
    if (node.mesh) entry.set_triangles(triangles[*node.mesh]);
  }
  for (uint32_t i = 0; i < model.nodes.size(); ++i) {
    for (const uint32_t child : model.nodes[i].children) info.mutable_nodes(static_cast<int>(child))->set_parent(i);
  }
}

void add_joints(v1::ModelInfo& info, const scene::Model& model) {
  for (const scene::Joint& joint : model.joints) {
    if (!joint.driven()) continue;
    v1::JointInfo& entry = *info.add_joints();
    entry.set_name(text(joint.name));
    entry.set_slides(joint.kind == scene::JointKind::kPrismatic);
    for (int i = 0; joint.limits && i < 2; ++i) entry.add_limits((*joint.limits)[i]);
  }
}

void add_materials(v1::ModelInfo& info, const scene::Model& model) {
  std::map<int32_t, uint32_t> textures;
  for (std::size_t i = 0; i < model.images.size(); ++i) {
    const scene::Image& image = model.images[i];
    if (image.empty()) continue;
    textures[static_cast<int32_t>(i)] = info.textures_size();
    v1::TextureInfo& entry = *info.add_textures();
    entry.set_name(text(image.name));
    entry.set_width(image.width);
    entry.set_height(image.height);
  }
  std::set<uint32_t> used;
  std::set<std::string> used_names;  // A mesh may have a copy.
  for (const scene::Primitive& primitive : model.primitives) {
    used.insert(primitive.material);
    used.insert(primitive.variant_materials.begin(), primitive.variant_materials.end());
  }
  for (const uint32_t index : used) used_names.insert(model.material_name(index).value_or(""));
  used_names.erase("");
  for (const uint32_t index : scene::listed_materials(model)) {
    const scene::Material& material = model.materials[index];
    const std::string name = model.material_name(index).value_or("");
    v1::MaterialInfo& entry = *info.add_materials();
    entry.set_name(text(name));
    entry.set_used(used.contains(index) || used_names.contains(name));
    if (!entry.used()) continue;
    for (int i = 0; i < 4; ++i) entry.add_base_color(material.base_color[i]);
    if (material.shading == scene::Shading::kMetallicRoughness) {
      entry.set_metallic(material.metallic);
      entry.set_roughness(material.roughness);
    }
    entry.set_alpha_mode(std::array{"OPAQUE", "MASK", "BLEND"}[static_cast<std::size_t>(material.alpha_mode)]);
    std::set<uint32_t> own;
    for (const scene::TextureRef& texture : material.textures) {
      if (texture.present()) own.insert(textures.at(texture.image));
    }
    entry.mutable_textures()->Add(own.begin(), own.end());
  }
}

void add_cameras_and_lights(v1::ModelInfo& info, const scene::Model& model) {
  for (const scene::ModelCamera& camera : model.cameras) {
    v1::CameraInfo& entry = *info.add_cameras();
    entry.set_name(text(camera.name));
    if (!camera.orthographic) entry.set_fov(glm::degrees(camera.vertical_fov));
  }
  for (std::size_t i = 0; i < model.lights.size(); ++i) {
    const scene::Light& light = model.lights[i];
    v1::LightInfo& entry = *info.add_lights();
    if (i < model.light_names.size()) entry.set_name(text(model.light_names[i]));
    entry.set_type(light.kind == scene::LightKind::kDirectional ? v1::Light::DIRECTIONAL
                   : light.kind == scene::LightKind::kPoint     ? v1::Light::POINT
                                                                : v1::Light::SPOT);
    for (int channel = 0; channel < 3; ++channel) entry.add_color(light.color[channel]);
    entry.set_intensity(light.intensity);
  }
  // As a job names a camera, one with no name has its node's.
  for (const scene::Node& node : model.nodes) {
    const auto name = [&](auto& entry) {
      if (entry.name().empty()) entry.set_name(text(node.name));
    };
    if (node.camera) name(*info.mutable_cameras(static_cast<int>(*node.camera)));
    if (node.light) name(*info.mutable_lights(static_cast<int>(*node.light)));
  }
}

}  // namespace

v1::ModelInfo describe_model(const Job& job, uint32_t object, const std::string& name) {
  const scene::Model& model = *job.objects()[object].model;
  v1::ModelInfo info;
  info.set_model(name);
  info.set_object(object);
  add_drawn(info, job.objects()[object], job.time(), job.world());
  add_joints(info, model);
  add_nodes(info, model);
  add_materials(info, model);
  add_cameras_and_lights(info, model);
  for (const scene::Animation& animation : model.animations) {
    v1::AnimationInfo& entry = *info.add_animations();
    entry.set_name(text(animation.name));
    entry.set_duration(animation.duration);
  }
  for (const std::string& variant : model.variants) info.add_variants(text(variant));
  for (const std::string& warning : model.warnings) info.add_warnings(text(warning));
  return info;
}

std::vector<v1::ModelInfo> split_info(v1::ModelInfo info, std::size_t message_bytes) {
  std::vector<v1::ModelInfo> parts(1);
  std::size_t bytes = 0;
  const auto spread = [&](auto list) {
    for (auto& entry : *(info.*list)()) {
      if (bytes > message_bytes) {
        parts.emplace_back().set_object(info.object());
        bytes = 0;
      }
      constexpr std::size_t kTagBytes = 4;
      if constexpr (requires { entry.size(); }) {
        bytes += entry.size() + kTagBytes;
      } else {
        bytes += entry.ByteSizeLong() + kTagBytes;
      }
      (parts.back().*list)()->Add(std::move(entry));
    }
    (info.*list)()->Clear();
  };
  using google::protobuf::RepeatedPtrField;
  const auto lists = [&]<typename... Entry>(RepeatedPtrField<Entry>* (v1::ModelInfo::*... list)()) {
    (spread(list), ...);
  };
  using Info = v1::ModelInfo;
  lists(&Info::mutable_nodes, &Info::mutable_materials, &Info::mutable_textures, &Info::mutable_animations,
        &Info::mutable_variants, &Info::mutable_cameras, &Info::mutable_lights, &Info::mutable_warnings,
        &Info::mutable_joints);
  parts.front().MergeFrom(info);
  return parts;
}

}  // namespace offstage::server
