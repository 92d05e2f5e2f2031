#include "renderer/import/building/nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <numbers>

#include "common/error.h"
#include "renderer/import/building/texture_pool.h"
#include "renderer/import/geometry.h"

namespace offstage::import {
namespace {

template <typename Numbers>
bool all_finite(const Numbers& numbers) {
  for (int i = 0; i < numbers.length(); ++i) {
    if constexpr (requires { numbers[i].length(); }) {
      if (!all_finite(numbers[i])) return false;
    } else if (!(std::abs(numbers[i]) < 1e38)) {
      return false;
    }
  }
  return true;
}

void require_finite(bool finite, const char* what) {
  if (!finite) throw Error(Reason::kInvalidAsset, fmt::format("{} has a number that is not finite", what));
}

}  // namespace

uint32_t add_node(Context& context, scene::Model& model, std::optional<uint32_t> parent, scene::Node node) {
  context.spend(Resource::kNodes, 1, [] { return "a node"; });
  const auto index = static_cast<uint32_t>(model.nodes.size());
  model.nodes.push_back(std::move(node));
  model.scenes.resize(1);
  (parent ? model.nodes[*parent].children : model.scenes.front().roots).push_back(index);
  return index;
}

uint32_t add_material(Context& context, scene::Model& model, const scene::Material& material,
                      std::optional<std::string> name) {
  context.spend(Resource::kBytes, sizeof material, [] { return "a material"; });
  model.material_names.resize(model.materials.size());
  model.material_names.push_back(std::move(name));
  scene::Material& added = model.materials.emplace_back(material);
#define OFFSTAGE_CLAMP(name, type, initial, lowest, highest, ...) \
  for (float& value : scene::floats_of(added.name))               \
    value = std::isnan(value) ? (initial) : std::clamp<float>(value, lowest, highest);
  using scene::kAny;
  OFFSTAGE_MATERIAL_FACTORS(OFFSTAGE_CLAMP)
#undef OFFSTAGE_CLAMP
  for (const scene::TextureRef& texture : added.textures) {
    require_finite(all_finite(glm::vec4(texture.offset, texture.scale)) && std::isfinite(texture.rotation),
                   "a texture's transform");
  }
  if (added.base_color.a < 1 && added.alpha_mode == scene::AlphaMode::kOpaque)
    added.alpha_mode = scene::AlphaMode::kBlend;
  return static_cast<uint32_t>(model.materials.size() - 1);
}

void set_parts(scene::Node& node, const glm::dmat4& matrix) {
  const glm::dmat3 axes(matrix);
  node.matrix.reset();
  node.translation = matrix[3];
  node.scale = {glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])};
  if (glm::determinant(axes) < 0) node.scale.x *= -1;
  const glm::dquat turn = glm::normalize(
      glm::quat_cast(glm::dmat3(direction(axes[0] * node.scale.x), direction(axes[1]), direction(axes[2]))));
  node.rotation = {turn.x, turn.y, turn.z, turn.w};
}

void add_camera(scene::Model& model, uint32_t node, double vertical_fov, double aspect) {
  if (!(vertical_fov > 0 && vertical_fov < std::numbers::pi)) return;
  model.nodes[node].camera = static_cast<uint32_t>(model.cameras.size());
  // The file's clip planes are in its units, which a job may overrule, so these clip nothing.
  model.cameras.push_back({.vertical_fov = vertical_fov, .clip_near = 1e-3});
  if (aspect > 0 && aspect < 1e6) model.cameras.back().aspect = aspect;
}

void Track::move_into(scene::Animation& animation) {
  if (channel.times.empty()) return;
  const auto finite = [](float value) { return std::isfinite(value); };
  require_finite(std::ranges::all_of(channel.times, finite) && std::ranges::all_of(channel.values, finite),
                 "an animation");
  animation.duration = std::max<double>(animation.duration, channel.times.back());
  animation.channels.push_back(std::move(channel));
}

Motion::Motion(uint32_t node)
    : translation{{.property = scene::Animated::kTranslation, .target = node}},
      rotation{{.property = scene::Animated::kRotation, .target = node}},
      scale{{.property = scene::Animated::kScale, .target = node}} {}

void Motion::add(double time, const glm::dmat4& matrix) {
  scene::Node parts;
  set_parts(parts, matrix);
  translation.add(time, parts.translation);
  rotation.add(time, parts.rotation);
  scale.add(time, parts.scale);
}

void Motion::move_into(scene::Animation& animation) {
  for (Track* track : {&translation, &rotation, &scale}) track->move_into(animation);
}

void warn_left_out(Context& context, std::size_t count, const char* one, const char* several) {
  if (count > 0)
    context.warn([&] {
      return fmt::format("{} {} left out", count,
                         count == 1 ? one + std::string(" is") : several + std::string(" are"));
    });
}

void finish_model(scene::Model& model) {
  if (std::ranges::none_of(model.nodes, [](const scene::Node& node) { return node.mesh.has_value(); })) {
    throw Error(Reason::kInvalidAsset, "the file has no faces and no points");
  }
  for (scene::Node& node : model.nodes) {
    if (node.mesh) node.weights.resize(model.primitives[model.meshes[*node.mesh].primitives.front()].targets.size());
    require_finite(all_finite(node.matrix.value_or(glm::dmat4(1))) && all_finite(node.translation) &&
                       all_finite(node.rotation) && all_finite(node.scale),
                   "a node's transform");
  }
  for (const scene::Skin& skin : model.skins)
    require_finite(std::ranges::all_of(skin.inverse_binds, all_finite<glm::mat4>), "a skin");
  if (!(model.metres > 1e-30 && model.metres < 1e30)) model.metres = 1;
  std::erase_if(model.animations, [](const scene::Animation& animation) { return animation.channels.empty(); });
  empty_unused_images(model);
}

}  // namespace offstage::import
