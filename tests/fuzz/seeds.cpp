#include "tests/fuzz/seeds.h"

#include <fmt/format.h>
#include <meshoptimizer.h>

#include "tests/import/scene_samples.h"

namespace offstage::test {
namespace {

std::string joined(const std::string& main, const Folder& folder) {
  std::string input = folder.at(main);
  for (const auto& [name, bytes] : folder) {
    if (name != main) input += fmt::format("{}{}\n{}", kNextFile, name, bytes);
  }
  return input;
}

std::string joined(const Gltf& gltf) { return joined("model.gltf", gltf.folder()); }

Gltf everything() {
  Gltf gltf = gltf_with_everything();
  gltf.set("attributes/COLOR_0", gltf.accessor<uint8_t>("VEC4", std::vector<uint8_t>(12, 99), R"("normalized": true)"));
  gltf.set("targets/0/NORMAL", "2").set("targets/0/TEXCOORD_0", "3");
  gltf.set("/materials/0/normalTexture/extensions/KHR_texture_transform",
           R"({"offset": [1, 0], "rotation": 1, "scale": [2, 2], "texCoord": 0})");
  gltf.set("/materials/1/extensions/KHR_materials_volume", R"({"thicknessFactor": 1, "attenuationDistance": 2})");
  gltf.set("/cameras/1", R"({"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0, "zfar": 9}})");
  gltf.set("/nodes/3", R"({"camera": 1, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]})");
  gltf.set("/nodes/1/children/1", "3").set("/nodes/1/rotation", "[0, 1, 0, 1]").set("/nodes/1/name", R"("hip")");
  gltf.set("/nodes/2/extensions/EXT_mesh_gpu_instancing/attributes/ROTATION", "5");
  gltf.set("/nodes/2/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", "0");
  gltf.set("/skins/0/inverseBindMatrices", gltf.accessor("MAT4", std::vector<float>(32, 0.5F)));

  const std::string times = gltf.accessor("SCALAR", {0, 2});
  const std::string turns = gltf.accessor("VEC4", {0, 0, 0, 1, 0, 1, 0, 0});
  const std::string curve = gltf.accessor("VEC3", std::vector<float>(18, 1));
  return gltf.set("/animations/1", fmt::format(R"({{"name": "all", "samplers": [
      {{"input": {0}, "output": {1}}}, {{"input": {0}, "output": {2}, "interpolation": "CUBICSPLINE"}},
      {{"input": {0}, "output": {0}, "interpolation": "STEP"}}], "channels": [
      {{"sampler": 0, "target": {{"node": 1, "path": "rotation"}}}},
      {{"sampler": 1, "target": {{"node": 2, "path": "scale"}}}},
      {{"sampler": 2, "target": {{"path": "pointer", "extensions": {{"KHR_animation_pointer":
          {{"pointer": "/extensions/KHR_lights_punctual/lights/0/range"}}}}}}}},
      {{"sampler": 2, "target": {{"path": "pointer", "extensions": {{"KHR_animation_pointer":
          {{"pointer": "/nodes/2/extensions/KHR_node_visibility/visible"}}}}}}}}]}})",
                                               times, turns, curve));
}

Gltf draco() {
  Gltf gltf;
  gltf.set("attributes/POSITION", gltf.accessor("VEC3", 5126, 4, ""));
  gltf.set("attributes/TEXCOORD_0", gltf.accessor("VEC2", 5126, 4, ""));
  gltf.set("extensions/KHR_draco_mesh_compression/attributes", R"({"POSITION": 0, "TEXCOORD_0": 1})");
  return gltf.set("extensions/KHR_draco_mesh_compression/bufferView", gltf.view(draco_square()));
}

Gltf meshopt() {
  const std::vector<uint32_t> words{0, 0, 0, 0xFF000002, 0, 0, 0, 0xFE000004, 0};
  std::vector<uint8_t> vertices(meshopt_encodeVertexBufferBound(3, 12));
  vertices.resize(meshopt_encodeVertexBuffer(vertices.data(), vertices.size(), words.data(), 3, 12));
  Gltf gltf;
  gltf.view(bytes_of(vertices));
  gltf.set("/buffers/1", R"({"byteLength": 36})").set("/accessors/0/bufferView", "1").set("mode", "5");
  return gltf.set("/bufferViews/1", fmt::format(R"({{"buffer": 1, "byteLength": 36, "extensions":
      {{"EXT_meshopt_compression": {{"buffer": 0, "byteOffset": 36, "byteLength": {}, "count": 3, "byteStride": 12,
                                     "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}}}}}})",
                                                vertices.size()));
}

Gltf data_uri() {
  Gltf gltf;
  gltf.set("/materials/0/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture/index", gltf.texture(""));
  gltf.set("/images/0", R"({"uri": "sub/../my%20wood.png"})").set("mode", "2");
  return gltf.set("/buffers/0/uri", "\"data:application/octet-stream;base64," + std::string(48, 'A') + '"');
}

Folder obj() {
  return {{"model.obj",
           "mtllib a.mtl\no one\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 1\nvn 0 0 1\nusemtl wood\ns 1\n"
           "f 1/1/1 2/2/1 3/1/1 4/2/1\ng two\nusemtl glass\nf -1 -2 -3\nl 1 2 3\np 4\n"},
          {"a.mtl",
           "newmtl wood\nKd 1 0.5 0\nKs 0.1\nNs 50\nKe 0 0 0\nmap_Kd -s 2 2 1 -o 1 0 -clamp on a.tga\nnorm a.tga\n"
           "map_d a.tga\nnewmtl glass\nd 0.5\nNi 1.5\nPr 0.2\nPm 1\nillum 7\nbump -bm 2 a.tga\n"},
          {"a.tga", tga({1, 2, 3, 4, 5, 6, 7, 8})}};
}

std::string ply(std::string_view format, const std::string& data) {
  return fmt::format(
      "ply\nformat {} 1.0\ncomment TextureFile a.png\nelement vertex 4\nproperty float x\nproperty float y\n"
      "property float z\nproperty float s\nproperty float t\nproperty uchar red\nproperty uchar green\n"
      "property uchar blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n{}",
      format, data);
}

}  // namespace

import::Files split_files(std::string_view input) {
  import::Files files;
  for (std::string_view name = "model";;) {
    const std::size_t end = input.find(kNextFile);
    files.emplace(name, input.substr(0, end));
    const std::size_t line = end == std::string_view::npos ? end : input.find('\n', end + 1);
    if (line == std::string_view::npos) return files;
    name = input.substr(end + kNextFile.size(), line - end - kNextFile.size());
    input.remove_prefix(line + 1);
  }
}

std::vector<std::string> model_seeds() {
  std::string vertices;
  for (const float x : {0.0F, 1.0F, 2.0F, 3.0F}) vertices += bytes_of<float>({x, x * x, 0, x, 1}) + "abc";
  const std::string picture = fmt::format("{}a.png\n{}", kNextFile, png({1, 2, 3, 4}));
  const std::string facet = bytes_of<float>({0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0}) + "\x1F\x80";
  const std::string text_stl =
      "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
      "endsolid a\n";
  return {joined(everything()),
          joined(draco()),
          joined(meshopt()),
          data_uri().folder().at("model.gltf"),
          everything().glb(),
          zip(Gltf().folder()),
          joined("model.obj", obj()),
          ply("ascii", "0 0 0 0 0 1 2 3\n1 0 0 1 0 1 2 3\n1 1 0 1 1 1 2 3\n0 1 0 0 1 1 2 3\n4 0 1 2 3\n") + picture,
          ply("binary_little_endian", vertices + "\4" + bytes_of<int>({0, 1, 2, 3})) + picture,
          std::string(80, ' ') + bytes_of<uint32_t>({2}) + facet + facet,
          text_stl,
          sample_fbx(),
          sample_collada(),
          sample_3ds(),
          sample_3mf(),
          sample_amf(),
          sample_urdf(),
          kOff,
          splat_ply({"1 2 3 4 5 6 0 0 1 -1 2 0 0 0"})};
}

std::vector<std::string> picture_seeds() {
  const std::string bmp =
      "BM" + bytes_of<uint32_t>({62, 0, 54, 40, 2, 1, 0x180001, 0, 8, 0, 0, 0, 0, 0x123456, 0x789A});
  return {png({1, 2, 3, 4, 5, 6, 7, 8}, 2),
          png({0x40}, 2, 3, 1),
          webp({1, 2, 3, 4, 5, 6, 7, 8}),
          progressive_jpeg(1, 2, 3),
          tga({1, 2, 3, 4, 5, 6, 7, 8}),
          bmp,
          gif(),
          ktx2(false),
          ktx2(true),
          tiff({1, 2, 3, 4, 5, 6, 7, 8}),
          radiance(),
          exr({1, 2, 3, 4, 5, 6}, 3)};
}

scene::Model model_with_everything() { return everything().load(); }

}  // namespace offstage::test
