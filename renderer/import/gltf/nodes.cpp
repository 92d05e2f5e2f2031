#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <optional>
#include <set>

#include "renderer/import/gltf/accessor.h"
#include "renderer/import/gltf/properties.h"
#include "renderer/import/gltf/readers.h"

namespace offstage::import::gltf {
namespace {

using Parents = std::vector<std::optional<uint32_t>>;

double positive(const Json& json) {
  if (json.number() <= 0) json.fail("it must be above 0");
  return json.number();
}

scene::ModelCamera read_camera(const Json& json) {
  scene::ModelCamera camera{.name = std::string(json["name"].text(""))};
  const std::string_view type = json["type"].text();
  if (type != "perspective" && type != "orthographic") json["type"].fail("it must be perspective or orthographic");
  camera.orthographic = type == "orthographic";
  const Json lens = json[type];
  if (camera.orthographic) {
    for (const char* key : {"xmag", "ymag"}) {
      if (lens[key].number() == 0) lens[key].fail("it must not be 0");
    }
    camera.half_extent = glm::abs(glm::dvec2(lens["xmag"].number(), lens["ymag"].number()));
    camera.clip_near = lens["znear"].number();
  } else {
    camera.vertical_fov = positive(lens["yfov"]);
    if (camera.vertical_fov >= std::numbers::pi) lens["yfov"].fail("it must be below pi radians");
    if (lens["aspectRatio"].number(0) > 0) camera.aspect = lens["aspectRatio"].number();
    camera.clip_near = positive(lens["znear"]);
  }
  if (lens["zfar"] || camera.orthographic) {
    camera.clip_far = lens["zfar"].number();
    if (camera.clip_far <= camera.clip_near) lens["zfar"].fail(fmt::format("znear is {}", camera.clip_near));
  }
  return camera;
}

scene::Light read_light(const Json& json) {
  scene::Light light;
  const std::string_view type = json["type"].text();
  if (type == "point") {
    light.kind = scene::LightKind::kPoint;
  } else if (type == "spot") {
    light.kind = scene::LightKind::kSpot;
  } else if (type != "directional") {
    json["type"].fail("it must be directional, point or spot");
  }
  // Exporters write a range of 0 for none.
  if (light.kind != scene::LightKind::kDirectional && json["range"].number(0) > 0) light.range = 0.0F;
  read_properties(json, properties_of(light));
  light.inner_cone = std::min(light.inner_cone, light.outer_cone);
  return light;
}

scene::Skin read_skin(Document& document, const Json& json) {
  scene::Skin skin;
  for (const Json& joint : json["joints"].items()) skin.joints.push_back(joint.index_into(document["nodes"]));
  if (skin.joints.empty()) json["joints"].fail("a skin needs at least one");
  if (json["inverseBindMatrices"]) {
    const Accessor accessor(document, json["inverseBindMatrices"], {"MAT4"});
    if (accessor.count() < skin.joints.size()) {
      accessor.json()["count"].fail(fmt::format("{} has {} joints", json.path(), skin.joints.size()));
    }
    skin.inverse_binds = accessor.read<glm::mat4>();
  }
  skin.inverse_binds.resize(skin.joints.size(), glm::mat4(1));
  return skin;
}

// Exporters write all zeros for no rotation.
glm::dvec4 unit_quaternion(const glm::dvec4& xyzw) {
  const double length = glm::length(xyzw);
  return length > 0 ? xyzw / length : glm::dvec4(0, 0, 0, 1);
}

glm::mat4 compose(const glm::vec3& translation, const glm::vec4& rotation, const glm::vec3& scale) {
  const glm::vec4 unit = unit_quaternion(rotation);
  const glm::vec3 axis = unit;
  glm::mat4 matrix(1);
  for (int i = 0; i < 3; ++i) {
    const glm::vec3 column = matrix[i];
    const glm::vec3 turned = column + 2.0F * glm::cross(axis, glm::cross(axis, column) + unit.w * column);
    matrix[i] = {turned * scale[i], 0};
  }
  matrix[3] = {translation, 1};
  return matrix;
}

std::vector<glm::mat4> read_instances(Document& document, const Json& attributes) {
  std::optional<uint64_t> count;
  for (const auto& [name, index] : attributes.members()) {
    const Json own = index.element_of(document["accessors"])["count"];
    if (own.whole() == 0) own.fail(fmt::format("{} needs at least one instance", index.path()));
    if (count && own.whole() != *count) own.fail(fmt::format("the others of {} have {}", attributes.path(), *count));
    count = own.whole();
  }
  if (!count) return {};
  document.spend(Resource::kInstances, *count, attributes);

  const auto read = [&]<typename T>(std::string_view name, std::string_view type, const T& fallback) {
    return attributes[name] ? Accessor(document, attributes[name], {type}).read<T>() : std::vector<T>(*count, fallback);
  };
  const auto translations = read("TRANSLATION", "VEC3", glm::vec3(0));
  const auto rotations = read("ROTATION", "VEC4", glm::vec4(0, 0, 0, 1));
  const auto scales = read("SCALE", "VEC3", glm::vec3(1));
  std::vector<glm::mat4> instances(*count);
  for (std::size_t i = 0; i < instances.size(); ++i) instances[i] = compose(translations[i], rotations[i], scales[i]);
  return instances;
}

void read_transform(const Json& json, scene::Node& node) {
  if (json["matrix"]) {
    glm::dmat4 matrix(1);
    json["matrix"].read({&matrix[0][0], 16});
    if (matrix != glm::dmat4(1)) node.matrix = matrix;  // Some exporters write the identity beside the other three.
  }
  json["translation"].read({&node.translation.x, 3});
  json["rotation"].read({&node.rotation.x, 4});
  json["scale"].read({&node.scale.x, 3});
  node.rotation = unit_quaternion(node.rotation);
}

scene::Node read_node(Document& document, const Json& json, const scene::Model& model) {
  scene::Node node{.name = std::string(json["name"].text(""))};
  for (const Json& child : json["children"].items()) node.children.push_back(child.index_into(document["nodes"]));
  read_transform(json, node);
  node.visible = json.extension("KHR_node_visibility")["visible"].flag(true);
  node.camera = json["camera"].optional_index_into(document["cameras"]);
  node.light = json.extension("KHR_lights_punctual")["light"].optional_index_into(
      document.extension("KHR_lights_punctual")["lights"]);
  node.skin = json["skin"].optional_index_into(document["skins"]);
  node.mesh = json["mesh"].optional_index_into(document["meshes"]);
  if (!node.mesh) return node;

  if (const auto& primitives = model.meshes[*node.mesh].primitives; !primitives.empty()) {
    const std::size_t targets = model.primitives[primitives.front()].targets.size();
    document.spend(Resource::kBytes, targets * sizeof(float), json);
    node.weights.resize(targets);
    const Json weights = json["weights"] ? json["weights"] : document["meshes"].at(*node.mesh)["weights"];
    if (targets > 0) weights.read(node.weights);
  }
  if (const Json instancing = json.extension("EXT_mesh_gpu_instancing")) {
    node.instances = read_instances(document, instancing["attributes"]);
  }
  return node;
}

void check_joints(const Document& document, const scene::Model& model) {
  std::vector<uint32_t> highest_joints(model.meshes.size());
  for (std::size_t mesh = 0; mesh < model.meshes.size(); ++mesh) {
    for (const uint32_t primitive : model.meshes[mesh].primitives) {
      for (const scene::Influence& influence : model.primitives[primitive].influences) {
        highest_joints[mesh] = std::max(highest_joints[mesh], influence.joint);
      }
    }
  }
  for (std::size_t i = 0; i < model.nodes.size(); ++i) {
    const scene::Node& node = model.nodes[i];
    if (!node.mesh || !node.skin) continue;
    const std::size_t joints = model.skins[*node.skin].joints.size();
    if (highest_joints[*node.mesh] >= joints) {
      document["nodes"].at(i)["skin"].fail(fmt::format("that skin has only {} joints, and meshes[{}] uses joint {}",
                                                       joints, *node.mesh, highest_joints[*node.mesh]));
    }
  }
}

Parents check_forest(Document& document, const std::vector<scene::Node>& nodes) {
  Parents parents(nodes.size());
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    for (std::size_t c = 0; c < nodes[i].children.size(); ++c) {
      std::optional<uint32_t>& parent = parents[nodes[i].children[c]];
      if (parent) {
        document["nodes"].at(i)["children"].at(c).fail(
            fmt::format("that node is a child of nodes[{}] already", *parent));
      }
      parent = i;
    }
  }

  const uint32_t limit = document.context().options().limits.node_depth;
  std::vector<uint32_t> depths(nodes.size());  // 1 for a root, and 0 until reached from one.
  std::vector<uint32_t> waiting;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    if (!parents[i]) waiting.push_back(i);
  }
  while (!waiting.empty()) {
    const uint32_t node = waiting.back();
    waiting.pop_back();
    const std::optional<uint32_t> parent = parents[node];
    depths[node] = parent ? depths[*parent] + 1 : 1;
    if (depths[node] > limit) {
      throw Error(Reason::kLimitExceeded,
                  fmt::format("nodes[{}] is {} levels deep, but the limit is {}", node, depths[node], limit));
    }
    waiting.insert(waiting.end(), nodes[node].children.begin(), nodes[node].children.end());
  }
  if (const auto lost = std::ranges::find(depths, 0U); lost != depths.end()) {
    throw Error(Reason::kInvalidAsset, fmt::format("the ancestors of nodes[{}] form a cycle", lost - depths.begin()));
  }
  return parents;
}

void read_scenes(const Document& document, const Parents& parents, scene::Model& model) {
  for (const Json& json : document["scenes"].items()) {
    scene::ModelScene& scene = model.scenes.emplace_back();
    scene.name = json["name"].text("");
    std::set<uint32_t> listed;
    for (const Json& root : json["nodes"].items()) {
      const uint32_t node = root.index_into(document["nodes"]);
      if (const auto parent = parents[node]) root.fail(fmt::format("that node is a child of nodes[{}]", *parent));
      if (listed.insert(node).second) scene.roots.push_back(node);
    }
  }
  model.default_scene = document["scene"].optional_index_into(document["scenes"]).value_or(0);
  if (!model.scenes.empty()) return;
  scene::ModelScene& everything = model.scenes.emplace_back();
  for (uint32_t node = 0; node < parents.size(); ++node) {
    if (!parents[node]) everything.roots.push_back(node);
  }
}

}  // namespace

void read_nodes(Document& document, scene::Model& model) {
  document.spend(Resource::kNodes, document["nodes"].size(), document["nodes"]);
  for (const Json& json : document["cameras"].items()) model.cameras.push_back(read_camera(json));
  for (const Json& json : document.extension("KHR_lights_punctual")["lights"].items()) {
    model.lights.push_back(read_light(json));
    model.light_names.push_back(json["name"].text_if_any());
  }
  for (const Json& json : document["skins"].items()) model.skins.push_back(read_skin(document, json));
  for (const Json& json : document["nodes"].items()) model.nodes.push_back(read_node(document, json, model));
  check_joints(document, model);
  read_scenes(document, check_forest(document, model.nodes), model);
}

}  // namespace offstage::import::gltf
