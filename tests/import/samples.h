// Small files of every format, made in memory, and a way to import them.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/import/import.h"

namespace glm {
template <length_t kSize, typename T>
std::ostream& operator<<(std::ostream& out, const vec<kSize, T>& vector) {
  for (length_t i = 0; i < kSize; ++i) out << (i == 0 ? "(" : ", ") << vector[i];
  return out << ")";
}
}  // namespace glm

namespace offstage::test {

using Folder = std::map<std::string, std::string>;

MATCHER_P(Near, expected, "") { return glm::length(arg - expected) < 1e-4; }

// Also fails the test if the model breaks an invariant.
scene::Model load(std::string_view name, const Folder& folder, const import::Options& options = {});

// "REASON: message" for the Error that is thrown, or "" if none is.
std::string refusal(const std::function<void()>& action);
std::string refusal(std::string_view name, const Folder& folder, const import::Options& options = {});

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Starts as the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0): accessor 0, with an empty material, in mesh, node and scene
// 0.
class Gltf {
 public:
  Gltf();

  // Puts JSON text at a JSON pointer, or removes what is there if the text is empty. A pointer that does not start
  // with a slash starts at the first primitive.
  Gltf& set(const std::string& pointer, const std::string& json);

  // Each returns the new index, as JSON. `more` is further members, as in R"("normalized": true)".
  std::string view(std::string_view bytes, const std::string& more = "");
  std::string accessor(const std::string& type, int component, std::size_t count, const std::string& more);
  template <typename T = float>
  std::string accessor(const std::string& type, const std::vector<T>& values, const std::string& more = "") {
    const std::size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : static_cast<std::size_t>(type[3] - '0');
    const int component = std::is_same_v<T, float> ? 5126
                          : sizeof(T) == 4         ? 5125
                                                   : 5118 + 2 * int{sizeof(T)} + int{std::is_unsigned_v<T>};
    return accessor(type, component, values.size() / width,
                    R"("bufferView":)" + view(bytes_of(values)) + (more.empty() ? "" : "," + more));
  }
  std::string texture(std::string_view image);

  std::vector<std::string> pointers() const;  // To every value, objects and arrays included.
  std::string glb() const;
  Folder folder() const;  // "model.gltf" and "data.bin".

  scene::Model load(const import::Options& options = {}) const { return test::load("model.gltf", folder(), options); }
  std::string refusal(const import::Options& options = {}) const {
    return test::refusal("model.gltf", folder(), options);
  }

 private:
  std::string append(const std::string& array, const std::string& json);

  std::string json_;
  std::string binary_;
};

// A model with a skin, a morph target, animations, textures, variants, instances, a camera and a light.
Gltf gltf_with_everything();

// Pictures, one row high unless they say. `color_type` and `depth` are PNG's, and samples are as the file stores them.
std::string png(const std::vector<uint8_t>& samples, uint32_t width = 1, uint8_t color_type = 6, uint8_t depth = 8,
                uint32_t height = 1);
std::string webp(const std::vector<uint8_t>& rgba);
std::string exr(const std::vector<float>& samples, uint32_t channels);
std::string tga(const std::vector<uint8_t>& bgra);
std::string progressive_jpeg(uint8_t red, uint8_t green, uint8_t blue);  // 16x16.
std::string radiance();                                                  // 8x2, run-length coded, all (2, 1, 0.5).
std::string gif();                                                       // (200, 100, 50), then (1, 2, 3).

std::string tiff(const std::vector<uint8_t>& rgba, bool premultiplied = false);  // One column wide.
std::string large_png(const std::vector<uint8_t>& rgba);  // 1024x512, with these pixels over and over.

std::string zip(const Folder& folder);

// The unit square at z = 0 as two triangles, with positions as attribute 0 and (x, y) as texture coordinates in 1.
std::string draco_square();

}  // namespace offstage::test
