#include "renderer/scene/pose.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "common/error.h"
#include "renderer/scene/extent.h"
#include "renderer/scene/model_pose.h"
#include "renderer/scene/overrides.h"

namespace offstage::scene {
namespace {

std::string describe(const Object& object, uint32_t index) {
  return object.label.empty() ? fmt::format("object {}", index) : fmt::format("object {} ({})", index, object.label);
}

ModelState state_of(const Object& object, uint32_t index) {
  const Model& model = *object.model;
  const auto check = [&](std::string_view kind, std::optional<uint32_t> choice, std::size_t count) {
    if (choice && *choice >= count) {
      throw Error(Reason::kInvalidJob, fmt::format("{} asks for {} {}, but its model has {}", describe(object, index),
                                                   kind, *choice, count));
    }
  };
  check("scene", object.scene, model.scenes.size());
  check("variant", object.variant, model.variants.size());
  check("animation", object.animation, model.animations.size());
  if (object.time && !std::isfinite(*object.time)) {
    throw Error(Reason::kInvalidJob,
                fmt::format("{} has the time {}; it must be finite", describe(object, index), *object.time));
  }

  ModelState state{
      .scene = object.scene.value_or(model.default_scene), .variant = object.variant, .posture = object.posture.get()};
  if (object.time && !model.animations.empty()) {
    state.animation = object.animation.value_or(0);
    state.time = *object.time;
  }
  return state;
}

class Poser {
 public:
  Poser(std::span<const Object> objects, const PoseOptions& options) : options_(options) {
    for (const Object& object : objects) {
      if (object.id != 0) taken_ids_.insert(object.id);
    }
    scene_->pieces.reserve(objects.size());
    posed_.ids.reserve(objects.size());
  }

  void add(const Object& object, uint32_t index) {
    const Model& model = *object.model;
    const ModelState state = state_of(object, index);
    const ModelPose& pose = model_pose(model, state);
    const glm::dmat4 world_from_object = options_.turn * object.world_from_object * object.placing;
    const glm::dmat4 world_from_model = world_from_object * object.object_from_model;

    // Reported poses take the model's vertices as they are stored, once those are in metres.
    const glm::dmat3 axes(object.object_from_model);
    const glm::dvec3 metres(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
    glm::dmat4 model_from_stored = compose(glm::dvec3(0), {0, 0, 0, 1}, 1.0 / metres);
    if (object.z_up_shape) model_from_stored *= glm::dmat4(kYUpFromZUp);
    if (const std::optional<Anchor>& anchor = options_.anchor; anchor && anchor->object == index) {
      posed_.world_from_anchor = rigid(anchor->node ? world_from_model * pose.model_from_node[*anchor->node]
                                                    : options_.turn * object.world_from_object);
    }

    const std::size_t first_id = posed_.ids.size();
    const bool per_node = options_.ids == IdMode::kNode && object.id == 0;
    if (per_node) {
      for (const uint32_t node : pose.mesh_nodes) {
        posed_.ids.push_back(
            {free_id(), index, node, world_from_model * pose.model_from_node[node] * model_from_stored});
      }
    } else {
      posed_.ids.push_back(
          {object.id != 0 ? object.id : free_id(), index, std::nullopt, world_from_model * model_from_stored});
    }
    for (const uint32_t node : pose.camera_nodes) {
      add_camera(model, model.nodes[node], index, world_from_model * pose.model_from_node[node]);
    }
    if (!object.visible) return;

    add_lights(object, pose);
    const uint32_t model_index = index_of(object.model);
    const std::size_t first_piece = scene_->pieces.size();
    for (const ModelPart& part : pose.parts) {
      const glm::dmat4 world_from_mesh = world_from_model * part.model_from_mesh;
      if (glm::dmat3(world_from_mesh) == glm::dmat3(0)) continue;  // Animations hide a node by scaling it to nothing.
      const Bounds bounds = transformed(part.mesh_bounds, world_from_mesh);
      if (!std::isfinite(bounds.radius())) {
        throw Error(Reason::kInvalidJob, fmt::format("{} is not finite once posed; check its transform and animation",
                                                     describe(object, index)));
      }
      scene_->pieces.push_back({.model = model_index,
                                .primitive = part.primitive,
                                .material = material_of(object, part),
                                .deformed = part.deformed,
                                .world_from_mesh = world_from_mesh,
                                .bounds = bounds,
                                .id = posed_.ids[first_id + (per_node ? part.mesh_node : 0)].id,
                                .origin = {index, part.mesh_node, part.copy}});
      scene_->bounds.add(bounds);
    }
    if (!state.animation && !object.posture && pose.parts.size() > 1 &&
        scene_->pieces.size() - first_piece == pose.parts.size()) {
      scene_->bodies.push_back({world_from_model, first_piece, places_of(pose)});
    }
  }

  Posed finish() && {
    scene_->lights.insert(scene_->lights.end(), options_.lights.begin(), options_.lights.end());
    // The ground lies at the lowest point, and the box around a tilted piece reaches below that.
    if (!scene_->pieces.empty()) scene_->bounds.min.y = std::min(-reach(*scene_, {0, -1, 0}), scene_->bounds.max.y);
    posed_.scene = std::move(scene_);
    return std::move(posed_);
  }

 private:
  uint32_t free_id() {
    while (taken_ids_.contains(next_id_)) ++next_id_;
    return next_id_++;
  }

  uint32_t index_of(const std::shared_ptr<const Model>& model) {
    const auto [entry, added] = model_indices_.try_emplace(model.get(), static_cast<uint32_t>(scene_->models.size()));
    if (added) scene_->models.push_back(model);
    return entry->second;
  }

  const ModelPose& model_pose(const Model& model, const ModelState& state) {
    const auto [entry, added] = poses_[&model].try_emplace(state);
    ModelPose& pose = entry->second;
    if (added) {
      pose = pose_model(model, state);
      scene_->materials.insert(scene_->materials.end(), pose.animated_materials.begin(), pose.animated_materials.end());
    }
    return pose;
  }

  std::shared_ptr<const std::vector<glm::dmat4>> places_of(const ModelPose& pose) {
    std::shared_ptr<std::vector<glm::dmat4>>& places = places_[&pose];
    if (places) return places;
    places = std::make_shared<std::vector<glm::dmat4>>();
    for (const ModelPart& part : pose.parts) places->push_back(part.model_from_mesh);
    return places;
  }

  const Material* material_of(const Object& object, const ModelPart& part) {
    const Material* material = overrides_.apply(part.material, object.material);
    const auto own = object.materials.find(part.material_index);
    return own == object.materials.end() ? material : overrides_.apply(material, own->second);
  }

  void add_lights(const Object& object, const ModelPose& pose) {
    if (pose.lights.empty() || options_.model_lights == ModelLights::kOff) return;
    const glm::dmat4 turn = options_.model_lights == ModelLights::kStill ? glm::dmat4(1) : options_.turn;
    // A model that is scaled to a size stays lit as it was.
    const auto scale = static_cast<float>(object.placing[0][0]);
    for (Light light : pose.lights) {
      if (light.kind != LightKind::kDirectional) light.intensity *= scale * scale;
      if (light.range) *light.range *= scale;
      scene_->lights.push_back(
          transformed(light, turn * object.world_from_object * object.placing * object.object_from_model));
    }
  }

  void add_camera(const Model& model, const Node& node, uint32_t object, const glm::dmat4& world_from_node) {
    const uint32_t index = node.camera.value_or(0);
    PosedCamera camera{object, index, model.cameras[index], rigid(world_from_node)};
    if (camera.lens.name.empty()) camera.lens.name = node.name;
    posed_.cameras.push_back(std::move(camera));
  }

  PoseOptions options_;
  std::shared_ptr<PosedScene> scene_ = std::make_shared<PosedScene>();
  Posed posed_;
  std::unordered_set<uint32_t> taken_ids_;
  uint32_t next_id_ = 1;
  std::unordered_map<const Model*, uint32_t> model_indices_;
  std::unordered_map<const Model*, std::map<ModelState, ModelPose>> poses_;
  std::unordered_map<const ModelPose*, std::shared_ptr<std::vector<glm::dmat4>>> places_;
  Overrides overrides_{*scene_};
};

}  // namespace

Posed pose(std::span<const Object> objects, const PoseOptions& options) {
  Poser poser(objects, options);
  for (uint32_t i = 0; i < objects.size(); ++i) poser.add(objects[i], i);
  return std::move(poser).finish();
}

glm::dmat4 turntable(const glm::dvec3& pivot, double degrees) {
  const double half = std::fmod(degrees, 360) * std::numbers::pi / 360;
  glm::dmat4 turn = compose(glm::dvec3(0), {0, std::sin(half), 0, std::cos(half)}, glm::dvec3(1));
  turn[3] = glm::dvec4(pivot - glm::dmat3(turn) * pivot, 1);
  return turn;
}

glm::dmat4 compose(const glm::dvec3& translation, const glm::dvec4& rotation, const glm::dvec3& scale) {
  const glm::dvec4 unit = glm::length(rotation) == 0 ? glm::dvec4(0, 0, 0, 1) : glm::normalize(rotation);
  const glm::dvec3 axis(unit);
  glm::dmat4 matrix(1);
  for (int i = 0; i < 3; ++i) {
    const glm::dvec3 basis(matrix[i]);
    matrix[i] = glm::dvec4((basis + 2.0 * glm::cross(axis, glm::cross(axis, basis) + unit.w * basis)) * scale[i], 0);
  }
  matrix[3] = glm::dvec4(translation, 1);
  return matrix;
}

}  // namespace offstage::scene
