#include "tests/support/models.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace offstage::test {

scene::Material unlit(const glm::vec4& color) { return {.shading = scene::Shading::kUnlit, .base_color = color}; }

scene::Material lambert(const glm::vec3& color) { return {.base_color = {color, 1}, .metallic = 0, .specular = 0}; }

scene::Material dielectric(const glm::vec3& color, float roughness) {
  return {.base_color = {color, 1}, .metallic = 0, .roughness = roughness};
}

scene::Material metal(const glm::vec3& color, float roughness) {
  return {.base_color = {color, 1}, .metallic = 1, .roughness = roughness};
}

scene::Material emitter(const glm::vec3& radiance) {
  scene::Material material = lambert(glm::vec3(0));
  material.emissive = radiance;
  return material;
}

scene::Primitive primitive_of(const std::vector<glm::vec3>& positions, scene::Topology topology) {
  scene::Primitive primitive{.topology = topology, .shape = {.positions = positions}};
  primitive.indices.resize(positions.size());
  std::iota(primitive.indices.begin(), primitive.indices.end(), 0U);
  for (const glm::vec3& position : positions) primitive.bounds.add(glm::dvec3(position));
  return primitive;
}

scene::Primitive quad(float width, float height) {
  const float x = width / 2;
  const float y = height / 2;
  scene::Primitive primitive = primitive_of({{-x, y, 0}, {x, y, 0}, {-x, -y, 0}, {x, -y, 0}});
  primitive.shape.normals.assign(4, {0, 0, 1});
  primitive.shape.tangents.assign(4, {1, 0, 0, 1});
  primitive.uvs[0] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
  primitive.indices = {0, 2, 3, 0, 3, 1};
  return primitive;
}

scene::Primitive shape(scene::ShapeKind kind) { return scene::shape_model(kind)->primitives[0]; }

scene::Model model_of(scene::Primitive primitive, const scene::Material& material) {
  scene::Model model;
  add_node(model, std::move(primitive), material);
  return model;
}

uint32_t add_node(scene::Model& model, scene::Primitive primitive, const scene::Material& material) {
  const auto next = [](const auto& list) { return static_cast<uint32_t>(list.size()); };
  const uint32_t node = next(model.nodes);
  if (model.scenes.empty()) model.scenes.emplace_back();
  model.scenes[0].roots.push_back(node);
  model.nodes.push_back({.mesh = next(model.meshes)});
  model.meshes.push_back({.primitives = {next(model.primitives)}});
  primitive.material = next(model.materials);
  model.primitives.push_back(std::move(primitive));
  model.materials.push_back(material);
  return node;
}

scene::TextureRef& add_texture(scene::Model& model, scene::Slot slot, scene::Image image) {
  scene::TextureRef& texture = model.materials.back().texture(slot);
  texture.image = static_cast<int32_t>(model.images.size());
  texture.sampler = {.wrap_u = scene::Wrap::kClamp,
                     .wrap_v = scene::Wrap::kClamp,
                     .magnify = scene::Filter::kNearest,
                     .minify = scene::Filter::kNearest,
                     .mip = scene::MipFilter::kNone};
  model.images.push_back(std::move(image));
  return texture;
}

scene::Image image_of(uint32_t width, const std::vector<glm::ivec4>& texels) {
  scene::Image image{.width = width, .height = static_cast<uint32_t>(texels.size()) / width};
  for (const glm::ivec4& texel : texels) {
    for (int i = 0; i < 4; ++i) image.rgba.push_back(static_cast<uint8_t>(texel[i]));
  }
  return image;
}

glm::dvec4 rotation(const glm::dvec3& axis, double degrees) {
  const double half = degrees * std::numbers::pi / 360;
  return {glm::normalize(axis) * std::sin(half), std::cos(half)};
}

glm::dmat4 translated(const glm::dvec3& offset) { return scene::compose(offset, {0, 0, 0, 1}, glm::dvec3(1)); }

glm::dmat4 rotated(const glm::dvec3& axis, double degrees) {
  return scene::compose(glm::dvec3(0), rotation(axis, degrees), glm::dvec3(1));
}

glm::dmat4 scaled(const glm::dvec3& factors) { return scene::compose(glm::dvec3(0), {0, 0, 0, 1}, factors); }

scene::Object object_of(scene::Model model, const glm::dmat4& world_from_object) {
  return {.model = std::make_shared<scene::Model>(std::move(model)), .world_from_object = world_from_object};
}

scene::Object object_of(scene::Primitive primitive, const scene::Material& material,
                        const glm::dmat4& world_from_object) {
  return object_of(model_of(std::move(primitive), material), world_from_object);
}

scene::Panorama panorama_of(uint32_t width, const std::function<glm::vec3(const glm::vec3&)>& radiance) {
  scene::Panorama panorama{.width = width, .height = width / 2};
  for (uint32_t y = 0; y < panorama.height; ++y) {
    const double polar = std::numbers::pi * (y + 0.5) / panorama.height;
    for (uint32_t x = 0; x < width; ++x) {
      const double azimuth = 2 * std::numbers::pi * (((x + 0.5) / width) - 0.5);
      const glm::vec3 value = radiance(
          glm::dvec3(std::sin(polar) * std::cos(azimuth), std::cos(polar), std::sin(polar) * std::sin(azimuth)));
      panorama.rgb.insert(panorama.rgb.end(), {value.r, value.g, value.b});
    }
  }
  return panorama;
}

std::shared_ptr<const scene::Environment> white_environment() {
  static const auto environment = std::make_shared<const scene::Environment>(
      scene::prefilter(panorama_of(16, [](const glm::vec3& /*direction*/) { return glm::vec3(1); })));
  return environment;
}

std::shared_ptr<const scene::Environment> studio_environment() {
  static const auto environment = std::make_shared<const scene::Environment>(scene::prefilter(scene::studio(1)));
  return environment;
}

scene::Camera ortho_camera(uint32_t width, uint32_t height, double metres) {
  scene::Camera camera = pinhole_camera(width, height, height / metres);
  camera.orthographic = true;
  return camera;
}

scene::Camera pinhole_camera(uint32_t width, uint32_t height, double focal) {
  return {.width = width,
          .height = height,
          .world_from_camera = translated({0, 0, 2}),
          .focal = glm::dvec2(focal),
          .principal = (glm::dvec2(width, height) - 1.0) / 2.0,
          .clip_near = 0.01,
          .clip_far = 100};
}

}  // namespace offstage::test
