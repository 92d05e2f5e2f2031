#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

#include "common/thread_pool.h"
#include "renderer/import/geometry.h"
#include "renderer/import/gltf/accessor.h"
#include "renderer/import/gltf/draco.h"
#include "renderer/import/gltf/readers.h"

namespace offstage::import::gltf {
namespace {

using scene::Primitive;
using scene::Topology;

enum class Mode : uint8_t { kPoints, kLines, kLineLoop, kLineStrip, kTriangles, kTriangleStrip, kTriangleFan };

Topology topology_of(Mode mode) {
  if (mode == Mode::kPoints) return Topology::kPoints;
  return mode < Mode::kTriangles ? Topology::kLines : Topology::kTriangles;
}

// How many whole points, lines or triangles that many indices make.
std::size_t element_count(Mode mode, std::size_t indices) {
  switch (mode) {
    case Mode::kPoints:
      return indices;
    case Mode::kLines:
      return indices / 2;
    case Mode::kLineLoop:
      return indices < 2 ? 0 : indices;
    case Mode::kLineStrip:
      return indices < 2 ? 0 : indices - 1;
    case Mode::kTriangles:
      return indices / 3;
    case Mode::kTriangleStrip:
    case Mode::kTriangleFan:
      break;
  }
  return indices < 3 ? 0 : indices - 2;
}

std::vector<uint32_t> as_list(Mode mode, std::vector<uint32_t> indices) {
  const std::size_t count = element_count(mode, indices.size());
  if (mode == Mode::kLines) indices.resize(count * 2);
  if (mode == Mode::kTriangles) indices.resize(count * 3);
  if (mode == Mode::kPoints || mode == Mode::kLines || mode == Mode::kTriangles) return indices;
  std::vector<uint32_t> list;
  for (std::size_t i = 0; i < count; ++i) {
    if (mode == Mode::kTriangleStrip) {
      list.insert(list.end(), {indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]});
    } else if (mode == Mode::kTriangleFan) {
      list.insert(list.end(), {indices[i + 1], indices[i + 2], indices[0]});
    } else {
      list.insert(list.end(), {indices[i], indices[(i + 1) % indices.size()]});
    }
  }
  return list;
}

class PrimitiveReader {
 public:
  PrimitiveReader(Document& document, const Json& json)
      : document_(document), json_(json), attributes_(json["attributes"]) {}

  // False if it has nothing to draw.
  bool read(const UvSources& uv_sources, Primitive& primitive) {
    if (!attributes_) attributes_.fail("every primitive needs them");
    if (!attributes_["POSITION"]) return false;
    if (const Json packed = json_.extension("KHR_draco_mesh_compression")) draco_.emplace(document_, packed);
    vertex_count_ = draco_ ? draco_->vertex_count() : Accessor(document_, attributes_["POSITION"], {"VEC3"}).count();
    read_indices(primitive);
    if (primitive.indices.empty()) return false;
    used_ = compact(primitive.indices);
    document_.spend(Resource::kVertices, used_.size(), json_);

    primitive.shape.positions = attribute("POSITION", {"VEC3"})->read<glm::vec3>(used_);
    primitive.shape.normals = lenient<glm::vec3>(attribute("NORMAL", {"VEC3"}));
    primitive.shape.tangents = lenient<glm::vec4>(attribute("TANGENT", {"VEC4"}));
    primitive.colors = lenient(attribute("COLOR_0", {"VEC3", "VEC4"}), glm::vec4(1));
    for (std::size_t set = 0; set < uv_names_.size(); ++set) {
      if (set >= 2 && !uv_sources[set]) continue;
      uv_names_[set] = fmt::format("TEXCOORD_{}", uv_sources[set].value_or(set));
      primitive.uvs[set] = lenient<glm::vec2>(attribute(uv_names_[set], {"VEC2"}));
      if (uv_sources[set] && primitive.uvs[set].empty()) {
        document_.warn(attributes_[uv_names_[set]], "is missing, though the material has a texture that needs it");
      }
    }
    read_influences(primitive);
    for (const Json& target : json_["targets"].items()) primitive.targets.push_back(read_target(target, primitive));
    return true;
  }

 private:
  using Types = std::initializer_list<std::string_view>;

  void read_indices(Primitive& primitive) {
    const uint64_t code = json_["mode"].whole(static_cast<uint64_t>(Mode::kTriangles));
    if (code > static_cast<uint64_t>(Mode::kTriangleFan)) json_["mode"].fail("it must be from 0 to 6");
    const Mode mode = draco_ ? Mode::kTriangles : static_cast<Mode>(code);
    primitive.topology = topology_of(mode);

    std::vector<uint32_t> indices;
    if (draco_) {
      indices = draco_->triangles();
    } else if (json_["indices"]) {
      const Accessor accessor(document_, json_["indices"], {"SCALAR"});
      document_.spend(Resource::kTriangles, element_count(mode, accessor.count()), json_);
      indices = accessor.read_whole();
    } else {
      document_.spend(Resource::kTriangles, element_count(mode, vertex_count_), json_);
      indices.resize(vertex_count_);
      std::iota(indices.begin(), indices.end(), 0U);
    }
    const auto bad = std::ranges::find_if(indices, [&](uint32_t index) { return index >= vertex_count_; });
    if (bad != indices.end()) {
      json_["indices"].fail(fmt::format("element {} of that accessor is {}, and the primitive has only {} vertices",
                                        bad - indices.begin(), *bad, vertex_count_));
    }
    const std::size_t given = indices.size();
    primitive.indices = as_list(mode, std::move(indices));
    if (!primitive.indices.empty() && primitive.indices.size() < given) {
      document_.warn(json_, "ends in part of a line or triangle, which is left out");
    }
  }

  std::optional<Accessor> checked(const Json& index, Types types, std::string_view draco_name = {}) {
    if (!index) return std::nullopt;
    Accessor accessor(document_, index, types);
    if (draco_ && !draco_name.empty()) draco_->supply(draco_name, accessor);
    if (accessor.count() != vertex_count_) {
      accessor.json()["count"].fail(fmt::format("{} needs one for each of {} vertices", index.path(), vertex_count_));
    }
    return accessor;
  }

  std::optional<Accessor> attribute(std::string_view name, Types types) {
    return checked(attributes_[name], types, name);
  }

  template <typename T>
  std::vector<T> lenient(const std::optional<Accessor>& accessor, const T& fill = T(0)) const {
    return accessor ? accessor->read(used_, NonFinite::kZero, fill) : std::vector<T>();
  }

  void read_influences(Primitive& primitive) {
    std::vector<std::pair<std::vector<uint32_t>, std::vector<glm::vec4>>> sets;
    while (const auto joints = attribute(fmt::format("JOINTS_{}", sets.size()), {"VEC4"})) {
      const std::string name = fmt::format("WEIGHTS_{}", sets.size());
      if (!attributes_[name]) attributes_[name].fail("joints need weights");
      sets.emplace_back(joints->read_whole(used_), lenient<glm::vec4>(attribute(name, {"VEC4"})));
    }
    if (sets.empty()) return;

    primitive.influences_per_vertex = static_cast<uint32_t>(sets.size() * 4);
    primitive.influences.reserve(used_.size() * primitive.influences_per_vertex);
    for (std::size_t vertex = 0; vertex < used_.size(); ++vertex) {
      double sum = 0;
      for (const auto& [joints, weights] : sets) {
        for (int i = 0; i < 4; ++i) {
          const float weight = std::max(weights[vertex][i], 0.0F);
          // The joint of an unused influence may be anything.
          primitive.influences.push_back({weight > 0 ? joints[vertex * 4 + static_cast<std::size_t>(i)] : 0, weight});
          sum += weight;
        }
      }
      const auto own = std::span(primitive.influences).last(primitive.influences_per_vertex);
      if (sum == 0) sum = own[0].weight = 1;
      for (scene::Influence& influence : own) influence.weight = static_cast<float>(influence.weight / sum);
    }
  }

  scene::MorphTarget read_target(const Json& json, const Primitive& primitive) {
    scene::MorphTarget target;
    if (const auto positions = checked(json["POSITION"], {"VEC3"})) {
      target.offsets.positions = positions->read<glm::vec3>(used_);
    }
    target.offsets.normals = lenient<glm::vec3>(checked(json["NORMAL"], {"VEC3"}));
    target.offsets.tangents = lenient<glm::vec4>(checked(json["TANGENT"], {"VEC3"}));
    if (!primitive.colors.empty()) target.colors = lenient<glm::vec4>(checked(json["COLOR_0"], {"VEC3", "VEC4"}));
    for (std::size_t set = 0; set < uv_names_.size(); ++set) {
      if (!primitive.uvs[set].empty()) target.uvs[set] = lenient<glm::vec2>(checked(json[uv_names_[set]], {"VEC2"}));
    }
    return target;
  }

  Document& document_;
  Json json_;
  Json attributes_;
  std::optional<DracoMesh> draco_;
  std::size_t vertex_count_ = 0;
  std::vector<uint32_t> used_;
  std::array<std::string, scene::kUvSets> uv_names_;
};

// Sets the primitive's materials, and returns what they ask of it between them.
MaterialUse read_materials(Document& document, const Json& json, Materials& materials, Primitive& primitive) {
  MaterialUse all = materials.use(json["material"]);
  primitive.material = all.index;
  const Json variants = document.extension("KHR_materials_variants")["variants"];
  const Json mappings = json.extension("KHR_materials_variants")["mappings"];
  if (mappings.size() == 0) return all;

  document.spend(Resource::kBytes, variants.size() * sizeof(uint32_t), mappings);
  primitive.variant_materials.assign(variants.size(), all.index);
  for (const Json& mapping : mappings.items()) {
    const MaterialUse& use = materials.use(mapping["material"]);
    for (const Json& variant : mapping["variants"].items()) {
      primitive.variant_materials[variant.index_into(variants)] = use.index;
    }
    if (!all.tangents_for) all.tangents_for = use.tangents_for;
    for (std::size_t set = 0; set < all.uv_sources.size(); ++set) {
      if (!all.uv_sources[set]) all.uv_sources[set] = use.uv_sources[set];
      if (use.uv_sources[set] && use.uv_sources[set] != all.uv_sources[set]) {
        document.warn(mapping,
                      fmt::format("may be textured wrongly: a primitive can use only {} sets of texture coordinates",
                                  scene::kUvSets));
      }
    }
  }
  return all;
}

// In all of its attributes and morph targets.
uint64_t vertex_bytes(const Primitive& primitive) {
  const auto first = [](const auto&... lists) { return ((lists.empty() ? 0 : sizeof(lists[0])) + ...); };
  const auto attributes = [&](const scene::Shape& shape, const auto& owner) {
    return first(shape.positions, shape.normals, shape.tangents, owner.colors) + std::apply(first, owner.uvs);
  };
  uint64_t bytes = attributes(primitive.shape, primitive) + primitive.influences_per_vertex * sizeof(scene::Influence);
  for (const scene::MorphTarget& target : primitive.targets) bytes += attributes(target.offsets, target);
  return bytes;
}

}  // namespace

void read_meshes(Document& document, Materials& materials, scene::Model& model) {
  for (const Json& variant : document.extension("KHR_materials_variants")["variants"].items()) {
    model.variants.emplace_back(variant["name"].text(""));
  }

  std::vector<std::optional<scene::TextureRef>> tangents_for;
  for (const Json& mesh_json : document["meshes"].items()) {
    scene::Mesh& mesh = model.meshes.emplace_back();
    std::size_t target_count = 0;
    for (const Json& json : mesh_json["primitives"].items()) {
      document.spend(Resource::kBytes, sizeof(Primitive), json);
      Primitive primitive;
      const MaterialUse use = read_materials(document, json, materials, primitive);
      if (!PrimitiveReader(document, json).read(use.uv_sources, primitive)) {
        document.warn(json, "has nothing to draw");
        continue;
      }
      const bool triangles = primitive.topology == Topology::kTriangles;
      if (triangles && use.tangents_for && primitive.shape.normals.empty()) {
        // For its tangents, every corner will become a vertex.
        document.spend(Resource::kBytes, primitive.indices.size() * vertex_bytes(primitive), json);
      }
      target_count = std::max(target_count, primitive.targets.size());
      mesh.primitives.push_back(static_cast<uint32_t>(model.primitives.size()));
      tangents_for.push_back(triangles ? use.tangents_for : std::nullopt);
      model.primitives.push_back(std::move(primitive));
    }
    document.spend(Resource::kBytes, mesh.primitives.size() * target_count * sizeof(scene::MorphTarget), mesh_json);
    for (const uint32_t index : mesh.primitives) model.primitives[index].targets.resize(target_count);
  }

  parallel_for(model.primitives.size(), [&](std::size_t i) {
    Primitive& primitive = model.primitives[i];
    finish_shape(primitive);
    const std::optional<scene::TextureRef>& texture = tangents_for[i];
    if (texture && primitive.shape.tangents.empty()) generate_tangents(primitive, *texture);
  });
}

}  // namespace offstage::import::gltf
