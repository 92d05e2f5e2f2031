#include "renderer/sandbox/validate.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <glm/matrix.hpp>
#include <iterator>
#include <numbers>
#include <tuple>

#include "renderer/sandbox/wire.h"

namespace offstage::sandbox {
namespace {

using scene::Animated;
using scene::Model;

void require(bool kept, const char* rule) {
  if (!kept) throw Malformed(rule);
}

constexpr auto last(scene::Wrap /*type*/) { return scene::Wrap::kMirror; }
constexpr auto last(scene::Filter /*type*/) { return scene::Filter::kNearest; }
constexpr auto last(scene::MipFilter /*type*/) { return scene::MipFilter::kNone; }
constexpr auto last(scene::Shading /*type*/) { return scene::Shading::kUnlit; }
constexpr auto last(scene::AlphaMode /*type*/) { return scene::AlphaMode::kBlend; }
constexpr auto last(scene::Topology /*type*/) { return scene::Topology::kPoints; }
constexpr auto last(scene::LightKind /*type*/) { return scene::LightKind::kSpot; }
constexpr auto last(scene::Interpolation /*type*/) { return scene::Interpolation::kCubicSpline; }
constexpr auto last(scene::JointKind /*type*/) { return scene::JointKind::kFree; }
constexpr auto last(Animated /*type*/) { return Animated::kLight; }

// Calls `leaf` on every enumeration, and on every run of floats or doubles, within a value.
template <typename Leaf>
struct Walk {
  Leaf leaf;

  template <typename T>
  void operator()(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      leaf(value);
    } else if constexpr (std::is_floating_point_v<T> || Glm<T>) {
      numbers(std::span(&value, 1));
    } else if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(*value);
    } else if constexpr (requires { value.data(); }) {
      using Element = typename T::value_type;
      if constexpr (std::is_floating_point_v<Element> || Glm<Element>) {
        numbers(std::span<const Element>(value));
      } else if constexpr (!std::is_integral_v<Element>) {
        for (const Element& element : value) (*this)(element);
      }
    } else if constexpr (!std::is_integral_v<T>) {
      visit_fields(value, *this);
    }
  }

  template <typename T>
  void numbers(std::span<const T> values) {
    if constexpr (Glm<T>) {
      using Number = typename T::value_type;
      leaf(std::span(reinterpret_cast<const Number*>(values.data()), values.size_bytes() / sizeof(Number)));
    } else {
      leaf(values);
    }
  }
};

struct Values {
  template <typename Enum>
  void operator()(Enum value) const {
    require(value <= last(value), "enumerations have known values");
  }

  template <typename Number>
  void operator()(std::span<const Number> numbers) const {
    // All fit a float, so that products of a few doubles stay finite too.
    bool finite = true;
    for (const Number number : numbers) finite &= std::abs(number) <= std::numeric_limits<float>::max();
    require(finite, "numbers are finite");
  }
};

template <typename... Parts>
void check_values(const Parts&... parts) {
  Walk<Values> walk;
  (walk(parts), ...);
}

// Where the floats of a material or a light lie, by their byte offsets. An animation may write there and nowhere else.
template <typename Owner>
struct FloatPlaces {
  const Owner* owner;
  std::bitset<sizeof(Owner)> offsets;

  void operator()(auto /*other*/) {}
  void operator()(std::span<const float> floats) {
    for (const float& value : floats) {
      offsets.set(reinterpret_cast<const char*>(&value) - reinterpret_cast<const char*>(owner));
    }
  }
};

template <typename Owner>
void check_property(const std::vector<Owner>& owners, const scene::Channel& channel) {
  require(channel.target < owners.size(), "channels have a target");
  Walk<FloatPlaces<Owner>> walk{{.owner = &owners[channel.target]}};
  walk(owners[channel.target]);
  for (uint64_t i = 0, offset = channel.offset; i < channel.width; ++i, offset += sizeof(float)) {
    require(offset < sizeof(Owner) && walk.leaf.offsets[offset], "channels animate only numbers");
  }
}

void check_channel(const Model& model, const scene::Channel& channel) {
  const std::size_t per_time = channel.interpolation == scene::Interpolation::kCubicSpline ? 3 : 1;
  require(!channel.times.empty() && std::ranges::is_sorted(channel.times), "times never fall");
  require(channel.width > 0 && channel.values.size() % channel.width == 0 &&
              channel.values.size() / channel.width == channel.times.size() * per_time,
          "each time has its values");
  if (channel.property == Animated::kMaterial) return check_property(model.materials, channel);
  if (channel.property == Animated::kLight) return check_property(model.lights, channel);

  require(channel.target < model.nodes.size(), "channels have a target");
  std::size_t width = 3;
  if (channel.property == Animated::kRotation) width = 4;
  if (channel.property == Animated::kVisibility) width = 1;
  if (channel.property == Animated::kWeights) {
    return require(uint64_t{channel.offset} + channel.width <= model.nodes[channel.target].weights.size(),
                   "channels animate weights that are there");
  }
  require(channel.width == width, "channels are as wide as their property");
}

void check_size(uint32_t width, uint32_t height, std::size_t samples, std::size_t channels, uint32_t limit) {
  require(width <= limit && height <= limit, "pictures are within the limit");
  require(samples % channels == 0 && samples / channels == uint64_t{width} * height, "pictures have their size");
}

void check_material(const Model& model, const scene::Material& material) {
  require(material.attenuation_distance > 0, "attenuation distances are above 0");
  check_values(material);
  for (const scene::TextureRef& texture : material.textures) {
    require(texture.uv_set < scene::kUvSets, "textures use a set that there is");
    const auto image = static_cast<std::size_t>(texture.image);
    require(texture.image == -1 || (image < model.images.size() && !model.images[image].empty()),
            "textures have an image");
  }
}

bool all_below(const std::vector<uint32_t>& indices, std::size_t count) {
  return indices.empty() || std::ranges::max(indices) < count;
}

void check_attributes(std::size_t count, const scene::Shape& shape, const auto& owner) {
  const auto check = [count](const auto&... lists) {
    require(((lists.empty() || lists.size() == count) && ...), "an attribute has one entry a vertex");
  };
  check(shape.positions, shape.normals, shape.tangents, owner.colors);
  std::apply(check, owner.uvs);
}

void check_points(const scene::Primitive& primitive) {
  const std::size_t count = primitive.topology == scene::Topology::kPoints ? primitive.shape.positions.size() : 0;
  require(primitive.radii.empty() || primitive.radii.size() == count, "only points have radii, one each");
  const auto fits = [&](float radius) { return radius >= 0 && radius <= primitive.largest_radius; };
  require(std::ranges::all_of(primitive.radii, fits), "no radius is above the largest");
  const scene::Splats& splats = primitive.splats;
  if (splats.empty()) return;
  const auto has_terms = [&](std::size_t terms) { return splats.harmonics.size() == terms * count; };
  require(splats.scales.size() == count && splats.rotations.size() == count && splats.opacities.size() == count &&
              std::ranges::any_of(std::array{1, 4, 9, 16}, has_terms),
          "each splat is whole");
}

void check_primitive(const Model& model, const scene::Primitive& primitive) {
  const std::size_t count = primitive.shape.positions.size();
  const std::size_t corners = 3 - static_cast<std::size_t>(primitive.topology);
  require(!primitive.indices.empty() && primitive.indices.size() % corners == 0, "indices make whole elements");
  require(all_below(primitive.indices, count), "indices are in range");
  check_attributes(count, primitive.shape, primitive);
  for (const scene::MorphTarget& target : primitive.targets) check_attributes(count, target.offsets, target);
  check_points(primitive);
  require(primitive.influences.size() == count * primitive.influences_per_vertex, "every vertex has its influences");

  glm::vec3 low = primitive.shape.positions[0];
  glm::vec3 high = low;
  for (const glm::vec3& position : primitive.shape.positions) {
    low = glm::min(low, position);
    high = glm::max(high, position);
  }
  require(primitive.bounds.min == glm::dvec3(low) && primitive.bounds.max == glm::dvec3(high), "bounds are true");

  const std::vector<uint32_t>& variants = primitive.variant_materials;
  require(variants.empty() || variants.size() == model.variants.size(), "every variant has a material");
  require(primitive.material < model.materials.size() && all_below(variants, model.materials.size()),
          "materials are in range");
}

// What a mesh asks of the nodes that show it.
struct MeshNeeds {
  std::size_t weights = 0;
  std::size_t joints = 0;
};

std::vector<MeshNeeds> check_meshes(const Model& model) {
  std::vector<MeshNeeds> meshes;
  std::vector<bool> used(model.primitives.size());
  for (const scene::Mesh& mesh : model.meshes) {
    MeshNeeds& needs = meshes.emplace_back();
    for (const uint32_t index : mesh.primitives) {
      require(index < used.size() && !used[index], "a primitive is in range, and in one mesh");
      used[index] = true;
      needs.weights = model.primitives[mesh.primitives[0]].targets.size();
      require(model.primitives[index].targets.size() == needs.weights, "a mesh has one set of morph targets");
      for (const scene::Influence& influence : model.primitives[index].influences) {
        needs.joints = std::max(needs.joints, std::size_t{influence.joint} + 1);
      }
    }
  }
  return meshes;
}

void check_nodes(const Model& model) {
  for (const scene::Skin& skin : model.skins) {
    require(!skin.joints.empty() && skin.joints.size() == skin.inverse_binds.size(), "each joint has a matrix");
    require(all_below(skin.joints, model.nodes.size()), "joints are nodes");
  }
  const std::vector<MeshNeeds> meshes = check_meshes(model);
  const auto within = [](std::optional<uint32_t> index, const auto& list) { return !index || *index < list.size(); };
  for (const scene::Node& node : model.nodes) {
    require(within(node.mesh, meshes) && within(node.skin, model.skins) && within(node.camera, model.cameras) &&
                within(node.light, model.lights) && all_below(node.children, model.nodes.size()),
            "what a node names is in range");
    if (!node.mesh) continue;
    require(node.weights.size() == meshes[*node.mesh].weights, "each morph target has a weight");
    require(!node.skin || meshes[*node.mesh].joints <= model.skins[*node.skin].joints.size(), "joints are in range");
  }
}

void check_forest(const Model& model) {
  std::vector<bool> is_child(model.nodes.size());
  for (const scene::Node& node : model.nodes) {
    for (const uint32_t child : node.children) {
      require(!is_child[child], "a node has one parent");
      is_child[child] = true;
    }
  }
  std::vector<uint32_t> reached;
  for (uint32_t i = 0; i < model.nodes.size(); ++i) {
    if (!is_child[i]) reached.push_back(i);
  }
  for (std::size_t i = 0; i < reached.size(); ++i) {
    std::ranges::copy(model.nodes[reached[i]].children, std::back_inserter(reached));
  }
  require(reached.size() == model.nodes.size(), "nodes form no cycle");

  require(model.default_scene < model.scenes.size(), "there is a default scene");
  std::vector<const scene::ModelScene*> listed_by(model.nodes.size());
  for (const scene::ModelScene& scene : model.scenes) {
    for (const uint32_t root : scene.roots) {
      require(root < is_child.size() && !is_child[root] && listed_by[root] != &scene, "scenes list roots, each once");
      listed_by[root] = &scene;
    }
  }
}

void check_camera(const scene::ModelCamera& camera) {
  const bool lens = camera.orthographic
                        ? camera.half_extent.x > 0 && camera.half_extent.y > 0
                        : camera.vertical_fov > 0 && camera.vertical_fov < std::numbers::pi && camera.clip_near > 0;
  require(lens && camera.aspect.value_or(1) > 0 && (!camera.clip_far || *camera.clip_far > camera.clip_near),
          "cameras see something");
}

}  // namespace

void validate(const Model& model, const import::Limits& limits) {
  check_values(model.primitives, model.nodes, model.skins, model.cameras, model.lights, model.animations, model.metres,
               model.upright, model.joints);
  require(model.metres > 0, "a unit has a length");
  require(std::abs(std::abs(glm::determinant(model.upright)) - 1) < 1e-3, "the axes are square");
  constexpr uint32_t kPlaceholderSize = 64;
  for (const scene::Image& image : model.images) {
    const bool encoded = !image.encoded.empty();
    require(!encoded || (image.large() && image.rgba.empty()), "only large pictures stay encoded");
    const std::size_t samples = encoded ? std::size_t{4} * image.width * image.height : image.rgba.size();
    check_size(image.width, image.height, samples, 4, std::max(limits.image_size, kPlaceholderSize));
  }
  for (const scene::Material& material : model.materials) check_material(model, material);
  for (const scene::Primitive& primitive : model.primitives) check_primitive(model, primitive);
  check_nodes(model);
  check_forest(model);
  for (const scene::Joint& joint : model.joints) {
    require(joint.node < model.nodes.size() && joint.follows.value_or(0) < model.joints.size(),
            "what a joint names is in range");
    require(std::abs(glm::length(joint.axis) - 1) < 1e-6, "a joint's axis has unit length");
  }
  for (const scene::ModelCamera& camera : model.cameras) check_camera(camera);
  for (const scene::Animation& animation : model.animations) {
    require(animation.duration >= 0, "durations are not negative");
    for (const scene::Channel& channel : animation.channels) check_channel(model, channel);
  }
}

void validate(const scene::Image& image, const import::Limits& limits) {
  check_size(image.width, image.height, image.rgba.size(), 4, limits.image_size);
}

void validate(const scene::Panorama& panorama, const import::Limits& limits) {
  check_size(panorama.width, panorama.height, panorama.rgb.size(), 3, limits.image_size);
  constexpr float kBrightest = 1e20F;
  bool sound = !panorama.rgb.empty();
  for (const float value : panorama.rgb) sound &= value >= 0 && value <= kBrightest;
  require(sound, "radiance is finite and not negative");
}

}  // namespace offstage::sandbox
