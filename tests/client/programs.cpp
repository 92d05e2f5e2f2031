#include "tests/client/programs.h"

#include <algorithm>
#include <sstream>

#include "client/lib/child_process.h"

namespace offstage {

Words server_arguments() {
  static const Scratch cache;
  return {"--checked", "--adapter=software", "--cache-dir=" + to_utf8(cache.folder())};
}

const client::LocalServer& shared_server() {
  static const client::LocalServer server({.arguments = server_arguments()});
  return server;
}

Words Ran::lines_starting(std::string_view start) const {
  Words lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(start)) lines.push_back(line);
  }
  return lines;
}

Ran run_offstage(const Words& arguments) {
  client::ChildProcess child(client::executable_folder() / "offstage", arguments);
  Ran ran;
  for (std::string more; !(more = child.read()).empty();) ran.output += more;
  constexpr std::string_view kExited = "exit status ";
  if (const std::string end = child.wait(); end.starts_with(kExited))
    ran.status = std::stoi(end.substr(kExited.size()));
  return ran;
}

Ran CommandTest::offstage(Words arguments) {
  static const Scratch secrets;
  static const std::string token = to_utf8(secrets.write("token", shared_server().token()));
  arguments.insert(arguments.end(), {"--server", shared_server().address(), "--token-file", token, "--checked"});
  return run_offstage(arguments);
}

Ran CommandTest::render(const Words& arguments) {
  Words all{"render", "--size=16x16", "--orbit=0,90", "--tonemap=none", "--ambient-occlusion=off"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return offstage(all);
}

void CommandTest::write_square(const std::string& stem, const Rgba& color) const {
  const std::array<float, 20> values{-0.5F, -0.5F, 0, 0.5F, -0.5F, 0, -0.5F, 0.5F, 0, 0.5F, 0.5F, 0};  // Then UVs of 0.
  scratch.write(stem + ".bin", {reinterpret_cast<const char*>(values.data()), sizeof values});
  scratch.write(stem + ".png", golden::encode_png({1, 1, std::vector<uint8_t>(color.begin(), color.end())}));
  const std::string name = to_utf8(path_from_utf8(stem).filename());
  scratch.write(stem + ".gltf", R"({
    "asset": {"version": "2.0"}, "extensionsUsed": ["KHR_materials_unlit"],
    "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, "name": "square"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "doubleSided": true,
                   "extensions": {"KHR_materials_unlit": {}}}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3",
                   "min": [-0.5, -0.5, 0], "max": [0.5, 0.5, 0]},
                  {"bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC2"}],
    "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 32}],
    "textures": [{"source": 0}], "images": [{"uri": ")" +
                                    name + R"(.png"}],
    "buffers": [{"byteLength": 80, "uri": ")" +
                                    name + R"(.bin"}]})");
}

Words CommandTest::files_in(const std::string& folder) const {
  Words names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(scratch / folder, absent))
    names.push_back(to_utf8(entry.path().filename()));
  std::erase(names, ".offstage-journal");
  std::ranges::sort(names);
  return names;
}

Rgba pixel(const golden::Picture& picture, uint32_t x, uint32_t y) {
  const uint8_t* at = &picture.rgba.at((std::size_t{y} * picture.width + x) * 4);
  return {at[0], at[1], at[2], at[3]};
}

}  // namespace offstage
