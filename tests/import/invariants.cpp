#include "tests/import/invariants.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace offstage::test {
namespace {

using scene::Model;

void require(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(promise);
}

template <typename T>
void check_attribute(const std::vector<T>& values, std::size_t count) {
  require(values.empty() || values.size() == count, "an attribute has one entry a vertex");
  const auto* floats = reinterpret_cast<const float*>(values.data());
  for (std::size_t i = 0; i < values.size() * sizeof(T) / sizeof(float); ++i) {
    require(std::isfinite(floats[i]), "numbers are finite");
  }
}

void check_shape(const scene::Shape& shape, std::size_t count) {
  check_attribute(shape.positions, count);
  check_attribute(shape.normals, count);
  check_attribute(shape.tangents, count);
}

void check_primitive(const Model& model, const scene::Primitive& primitive) {
  const std::size_t count = primitive.shape.positions.size();
  const std::size_t corners = 3 - static_cast<std::size_t>(primitive.topology);
  require(!primitive.indices.empty() && primitive.indices.size() % corners == 0, "indices make whole elements");
  require(std::ranges::max(primitive.indices) < count, "indices are in range");
  check_shape(primitive.shape, count);
  check_attribute(primitive.colors, count);
  for (const auto& set : primitive.uvs) check_attribute(set, count);
  for (const glm::vec3& normal : primitive.shape.normals) {
    require(std::abs(glm::length(normal) - 1) < 1e-3F, "normals are unit length");
  }
  for (const scene::MorphTarget& target : primitive.targets) check_shape(target.offsets, count);
  require(!primitive.bounds.empty(), "bounds are set");

  require(primitive.influences.size() == count * primitive.influences_per_vertex, "every vertex has its influences");
  for (std::size_t i = 0; i < primitive.influences.size(); i += primitive.influences_per_vertex) {
    float sum = 0;
    for (std::size_t k = 0; k < primitive.influences_per_vertex; ++k) sum += primitive.influences[i + k].weight;
    require(std::abs(sum - 1) < 1e-4F, "weights sum to 1");
  }

  std::vector<uint32_t> materials = primitive.variant_materials;
  require(materials.empty() || materials.size() == model.variants.size(), "every variant has a material");
  materials.push_back(primitive.material);
  for (const uint32_t index : materials) {
    const scene::Material& material = model.materials.at(index);
    const bool needs_tangents = material.texture(scene::Slot::kNormal).present() || material.anisotropy > 0;
    require(!needs_tangents || corners < 3 || !primitive.shape.tangents.empty(), "tangents are there when needed");
    for (const scene::TextureRef& texture : material.textures) {
      if (!texture.present()) continue;
      const scene::Image& image = model.images.at(static_cast<std::size_t>(texture.image));
      require(texture.uv_set < scene::kUvSets && !image.empty(), "textures have an image and a set");
      require(image.encoded.empty() || image.large(), "only large images stay encoded");
      require(image.rgba.size() == (image.encoded.empty() ? std::size_t{4} * image.width * image.height : 0),
              "images have their size");
    }
  }
}

void check_nodes(const Model& model) {
  std::vector<int> parents(model.nodes.size());
  for (const scene::Node& node : model.nodes) {
    for (const uint32_t child : node.children) require(++parents.at(child) == 1, "a node has one parent");
    require(std::abs(glm::length(node.rotation) - 1) < 1e-9, "rotations are unit length");
    require(!node.camera || *node.camera < model.cameras.size(), "cameras are in range");
    require(!node.light || *node.light < model.lights.size(), "lights are in range");
    if (!node.mesh) continue;
    for (const uint32_t index : model.meshes.at(*node.mesh).primitives) {
      const scene::Primitive& primitive = model.primitives.at(index);
      require(node.weights.size() == primitive.targets.size(), "each morph target has a weight");
      for (const scene::Influence& influence : primitive.influences) {
        require(!node.skin || influence.joint < model.skins.at(*node.skin).joints.size(), "joints are in range");
      }
    }
  }
  require(model.default_scene < model.scenes.size(), "there is a default scene");
  for (const scene::ModelScene& scene : model.scenes) {
    for (const uint32_t root : scene.roots) require(parents.at(root) == 0, "roots have no parent");
  }
  for (const scene::Skin& skin : model.skins) {
    require(skin.joints.size() == skin.inverse_binds.size(), "each joint has a matrix");
    require(std::ranges::max(skin.joints) < model.nodes.size(), "joints are nodes");
  }
}

void check_channel(const Model& model, const scene::Channel& channel) {
  const std::size_t per_key = channel.interpolation == scene::Interpolation::kCubicSpline ? 3 : 1;
  require(!channel.times.empty() && std::ranges::is_sorted(channel.times), "times never fall");
  require(channel.values.size() == channel.times.size() * per_key * channel.width, "each time has its values");
  const std::size_t end = channel.offset + channel.width * sizeof(float);
  if (channel.property == scene::Animated::kMaterial) {
    require(channel.target < model.materials.size() && end <= sizeof(scene::Material), "channels stay in a material");
  } else if (channel.property == scene::Animated::kLight) {
    require(channel.target < model.lights.size() && end <= sizeof(scene::Light), "channels stay in a light");
  } else {
    const scene::Node& node = model.nodes.at(channel.target);
    require(channel.property != scene::Animated::kWeights || channel.offset + channel.width <= node.weights.size(),
            "channels stay in the weights");
  }
}

}  // namespace

std::string broken_invariant(const Model& model) {
  try {
    for (const scene::Primitive& primitive : model.primitives) check_primitive(model, primitive);
    check_nodes(model);
    for (const scene::Animation& animation : model.animations) {
      for (const scene::Channel& channel : animation.channels) check_channel(model, channel);
    }
  } catch (const std::logic_error& error) {  // From require(), or from at().
    return error.what();
  }
  return "";
}

}  // namespace offstage::test
