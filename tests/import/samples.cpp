#include "tests/import/samples.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "common/error.h"
#include "tests/import/invariants.h"

namespace offstage::test {

using nlohmann::json;

scene::Model load(std::string_view name, const Folder& folder, const import::Options& options) {
  scene::Model model = import::import_model(name, import::Files(folder.begin(), folder.end()), options);
  EXPECT_EQ(broken_invariant(model), "");
  return model;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return fmt::format("{}: {}", reason_name(error.reason()), error.what());
  }
  return "";
}

std::string refusal(std::string_view name, const Folder& folder, const import::Options& options) {
  return refusal([&] { load(name, folder, options); });
}

Gltf::Gltf()
    : json_(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "materials": [{}],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
                "buffers": [{"uri": "data.bin"}]})") {
  accessor("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0});
}

Gltf& Gltf::set(const std::string& pointer, const std::string& text) {
  json document = json::parse(json_);
  const json::json_pointer place(pointer.starts_with('/') ? pointer : "/meshes/0/primitives/0/" + pointer);
  if (!text.empty()) {
    document[place] = json::parse(text);
  } else if (json& parent = document[place.parent_pointer()]; parent.is_array()) {
    parent.erase(std::stoul(place.back()));
  } else {
    parent.erase(place.back());
  }
  json_ = document.dump();
  return *this;
}

std::string Gltf::append(const std::string& array, const std::string& text) {
  std::string index = std::to_string(json::parse(json_)[array].size());
  set(fmt::format("/{}/{}", array, index), text);
  return index;
}

std::string Gltf::view(std::string_view bytes, const std::string& more) {
  const std::string text = fmt::format(R"({{"buffer": 0, "byteOffset": {}, "byteLength": {}{}{}}})", binary_.size(),
                                       bytes.size(), more.empty() ? "" : ",", more);
  binary_.append(bytes).append((4 - bytes.size() % 4) % 4, '\0');
  set("/buffers/0/byteLength", std::to_string(binary_.size()));
  return append("bufferViews", text);
}

std::string Gltf::accessor(const std::string& type, int component, std::size_t count, const std::string& more) {
  return append("accessors", fmt::format(R"({{"type": "{}", "componentType": {}, "count": {}{}{}}})", type, component,
                                         count, more.empty() ? "" : ",", more));
}

std::string Gltf::texture(std::string_view image) {
  const std::string source = append("images", R"({"bufferView":)" + view(image) + "}");
  return append("textures", R"({"source":)" + source + "}");
}

std::vector<std::string> Gltf::pointers() const {
  std::set<std::string> pointers;
  const json leaves = json::parse(json_).flatten();
  for (const auto& leaf : leaves.items()) {
    for (std::string pointer = leaf.key(); !pointer.empty(); pointer.resize(pointer.rfind('/')))
      pointers.insert(pointer);
  }
  return {pointers.begin(), pointers.end()};
}

std::string Gltf::glb() const {
  std::string text = Gltf(*this).set("/buffers/0/uri", "").json_;
  text.append((4 - text.size() % 4) % 4, ' ');
  const auto word = [](std::size_t value) { return bytes_of<uint32_t>({static_cast<uint32_t>(value)}); };
  const std::string chunks = word(text.size()) + "JSON" + text + word(binary_.size()) + "BIN" + '\0' + binary_;
  return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
}

Folder Gltf::folder() const { return {{"model.gltf", json_}, {"data.bin", binary_}}; }

Gltf gltf_with_everything() {
  Gltf gltf;
  gltf.set("indices", gltf.accessor<uint8_t>("SCALAR", {0, 1, 2}));
  gltf.set("attributes/NORMAL", gltf.accessor("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1}));
  gltf.set("attributes/TEXCOORD_0", gltf.accessor("VEC2", {0, 1, 1, 1, 0, 0}));
  gltf.set("attributes/JOINTS_0", gltf.accessor<uint8_t>("VEC4", {0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0}));
  gltf.set("attributes/WEIGHTS_0", gltf.accessor("VEC4", {1, 0, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0}));
  const std::string indices = gltf.view("\1");
  const std::string values = gltf.view(bytes_of<float>({0, 0, 1}));
  const std::string sparse = R"("sparse": {"count": 1, "indices": {"componentType": 5121, "bufferView":)" + indices +
                             R"(}, "values": {"bufferView":)" + values + "}}";
  gltf.set("targets/0/POSITION", gltf.accessor("VEC3", 5126, 3, sparse));
  gltf.set("extensions/KHR_materials_variants/mappings", R"([{"material": 1, "variants": [0]}])");
  gltf.set("/materials", R"([{"alphaMode": "MASK"}, {"extensions": {"KHR_materials_anisotropy": {}}}])");
  gltf.set("/materials/0/normalTexture/index", gltf.texture(png({128, 128, 255, 255})));
  gltf.set("/textures/0/sampler", "0").set("/samplers", R"([{"wrapS": 33071, "minFilter": 9728}])");
  gltf.set("/extensions", R"({"KHR_materials_variants": {"variants": [{"name": "brushed"}]},
                              "KHR_lights_punctual": {"lights": [{"type": "spot", "range": 2}]}})");
  gltf.set("/cameras", R"([{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}])");
  gltf.set("/skins", R"([{"joints": [1, 2]}])").set("/scenes/0/nodes", "[0, 1]").set("/scene", "0");
  gltf.set("/nodes", R"([{"mesh": 0, "skin": 0, "weights": [0.5]}, {"children": [2], "camera": 0, "scale": [1, 2, 3]},
                         {"mesh": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}])");
  gltf.set("/nodes/2/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", "0");
  const std::string times = gltf.accessor("SCALAR", {0, 1});
  gltf.set("/animations/0/samplers/0/input", times).set("/animations/0/samplers/0/output", times);
  gltf.set("/animations/0/channels", R"([{"sampler": 0, "target": {"node": 0, "path": "weights"}},
      {"sampler": 0, "target": {"path": "pointer",
                                "extensions": {"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}}}}])");
  return gltf;
}

}  // namespace offstage::test
