#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "renderer/import/gltf/accessor.h"
#include "renderer/import/gltf/properties.h"
#include "renderer/import/gltf/readers.h"

namespace offstage::import::gltf {
namespace {

using scene::Animated;
using scene::Channel;

// Each function here that finds a target returns a channel without keys, or nothing if Offstage cannot animate it.

std::optional<Channel> node_target(const scene::Model& model, uint32_t index, std::string_view path) {
  const scene::Node& node = model.nodes[index];
  const auto target = [&](Animated property, std::size_t width) {
    return Channel{.property = property, .target = index, .width = static_cast<uint32_t>(width)};
  };
  if (path == "weights" && !node.weights.empty()) return target(Animated::kWeights, node.weights.size());
  if (constexpr std::string_view kOneWeight = "weights/"; path.starts_with(kOneWeight)) {
    Channel channel = target(Animated::kWeights, 1);
    const char* end = path.data() + path.size();
    const auto [stop, error] = std::from_chars(path.data() + kOneWeight.size(), end, channel.offset);
    if (error == std::errc() && stop == end && channel.offset < node.weights.size()) return channel;
  }
  if (path == "extensions/KHR_node_visibility/visible") return target(Animated::kVisibility, 1);
  if (node.matrix) return std::nullopt;
  if (path == "translation") return target(Animated::kTranslation, 3);
  if (path == "rotation") return target(Animated::kRotation, 4);
  if (path == "scale") return target(Animated::kScale, 3);
  return std::nullopt;
}

// `properties` lie within `owner`.
std::optional<Channel> property_target(Animated kind, uint32_t index, const void* owner,
                                       std::span<const Property> properties, std::string_view pointer) {
  const auto found = std::ranges::find(properties, pointer, &Property::pointer);
  if (found == properties.end()) return std::nullopt;
  const auto offset = reinterpret_cast<const char*>(found->values.data()) - static_cast<const char*>(owner);
  return Channel{.property = kind,
                 .target = index,
                 .offset = static_cast<uint32_t>(offset),
                 .width = static_cast<uint32_t>(found->values.size())};
}

std::optional<Channel> material_target(scene::Material material, uint32_t index, std::string_view pointer) {
  for (const auto& [prefix, slot] : textures_of(material.shading)) {
    if (pointer.starts_with(std::string(prefix) + "/extensions/")) {
      return property_target(Animated::kMaterial, index, &material, properties_of(material.texture(slot)),
                             pointer.substr(prefix.size() + 1));
    }
  }
  return property_target(Animated::kMaterial, index, &material, properties_of(material), pointer);
}

std::optional<Channel> pointer_target(const Document& document, const scene::Model& model, const Json& json) {
  std::string_view rest = json.text();
  // Takes "/nodes/3/" or the like from the front.
  const auto take_index = [&](std::string_view prefix, std::size_t count) -> std::optional<uint32_t> {
    if (!rest.starts_with(prefix)) return std::nullopt;
    rest.remove_prefix(prefix.size());
    uint32_t index = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), index);
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    if (error != std::errc() || !rest.starts_with('/')) json.fail("it must have an index and then a property");
    if (index >= count) json.fail(fmt::format("there are only {} of those", count));
    rest.remove_prefix(1);
    return index;
  };
  if (const auto node = take_index("/nodes/", model.nodes.size())) return node_target(model, *node, rest);
  if (const auto material = take_index("/materials/", document["materials"].size())) {
    return material_target(model.materials[*material], *material, rest);
  }
  if (const auto index = take_index("/extensions/KHR_lights_punctual/lights/", model.lights.size())) {
    scene::Light light = model.lights[*index];
    return property_target(Animated::kLight, *index, &light, properties_of(light), rest);
  }
  return std::nullopt;
}

std::optional<Channel> find_target(const Document& document, const scene::Model& model, const Json& target) {
  const std::string_view path = target["path"].text();
  if (path == "pointer") return pointer_target(document, model, target.extension("KHR_animation_pointer")["pointer"]);
  const std::optional<uint32_t> node = target["node"].optional_index_into(document["nodes"]);
  return node ? node_target(model, *node, path) : std::nullopt;
}

scene::Interpolation read_interpolation(const Json& json) {
  const std::string_view name = json.text("LINEAR");
  if (name == "LINEAR") return scene::Interpolation::kLinear;
  if (name == "STEP") return scene::Interpolation::kStep;
  if (name == "CUBICSPLINE") return scene::Interpolation::kCubicSpline;
  json.fail("it must be LINEAR, STEP or CUBICSPLINE");
}

void read_keys(Document& document, const Json& sampler, Channel& channel) {
  channel.interpolation = read_interpolation(sampler["interpolation"]);
  channel.times = Accessor(document, sampler["input"], {"SCALAR"}).read_flat();
  if (channel.times.empty()) sampler["input"].fail("that accessor holds no times");
  if (const auto fall = std::ranges::is_sorted_until(channel.times); fall != channel.times.end()) {
    sampler["input"].fail(fmt::format("that accessor's times fall from {} to {}", *(fall - 1), *fall));
  }

  const bool scalars = channel.property == Animated::kWeights || channel.width == 1;
  const std::string type = scalars ? "SCALAR" : fmt::format("VEC{}", channel.width);
  const Accessor output(document, sampler["output"], {type});
  const std::size_t values =
      channel.times.size() * (channel.interpolation == scene::Interpolation::kCubicSpline ? 3 : 1);
  const std::size_t needed = values * channel.width / output.width();
  if (output.count() != needed) {
    output.json()["count"].fail(
        fmt::format("{} needs {} for its {} times", sampler.path(), needed, channel.times.size()));
  }
  channel.values = output.read_flat();
}

}  // namespace

void read_animations(Document& document, scene::Model& model) {
  for (const Json& json : document["animations"].items()) {
    scene::Animation animation{.name = std::string(json["name"].text(""))};
    for (const Json& channel_json : json["channels"].items()) {
      const Json sampler = channel_json["sampler"].element_of(json["samplers"]);
      std::optional<Channel> channel = find_target(document, model, channel_json["target"]);
      if (!channel) {
        document.warn(channel_json["target"], "is not something that Offstage can animate, and stays still");
        continue;
      }
      read_keys(document, sampler, *channel);
      animation.duration = std::max<double>(animation.duration, channel->times.back());
      animation.channels.push_back(std::move(*channel));
    }
    model.animations.push_back(std::move(animation));
  }
}

}  // namespace offstage::import::gltf
