#include "tests/golden/scenes.h"

#include "common/files.h"
#include "renderer/import/import.h"
#include "renderer/scene/framing.h"
#include "tests/support/models.h"

namespace offstage::test {
namespace {

scene::Object example(const std::string& name) {
  const std::string bytes = read_file(path_from_utf8("examples/" + name));
  return object_of(import::import_model(name, {{name, bytes}}));
}

// With a job's defaults: framed automatically, in the studio.
frame::Request framed(const std::vector<scene::Object>& objects, scene::CameraSettings camera = {},
                      const std::vector<scene::Light>& lights = {}) {
  camera.width = 192;
  camera.height = 144;
  const auto scene = scene::pose(objects, {.lights = lights}).scene;
  return {.scene = scene,
          .camera = scene::frame_camera(camera, scene::still(scene)).camera,
          .lighting = {.environment = studio_environment()}};
}

frame::Request showroom() { return framed({example("showroom.glb")}); }

frame::Request showroom_high_quality() {
  frame::Request request = showroom();
  request.lighting.ground_shadow = 0.7F;
  request.look.quality = frame::Quality::kHigh;
  request.look.background = glm::vec3(1);
  return request;
}

// Clearcoat, sheen, iridescence and anisotropy.
frame::Request finishes() { return framed({example("gallery/finishes.glb")}, {.theta = 10}); }

frame::Request finishes_in_sunlight() {
  scene::Object object = example("gallery/finishes.glb");
  object.variant = scene::find_variant(*object.model, "blue");
  frame::Request request = framed({object}, {.theta = -20, .phi = 60},
                                  {{.color = {1, 0.9, 0.8}, .intensity = 4, .direction = {-0.48, -0.64, -0.6}}});
  request.lighting.intensity = 0.25F;
  request.lighting.rotation = 2;
  request.lighting.skybox = true;
  request.look.tone_map = frame::ToneMap::kAgx;
  return request;
}

// Transmission, volume, index of refraction and dispersion.
frame::Request glass() { return framed({example("gallery/glass.glb")}, {.theta = 10, .phi = 75, .margin = 0}); }

// A point light and a spot light from the file, with their shadows.
frame::Request lights() {
  frame::Request request = framed({example("gallery/lights.glb")}, {.phi = 62});
  request.lighting.intensity = 0.04F;
  request.look.bloom = 0.15F;
  request.look.tone_map = frame::ToneMap::kAces;
  request.look.background = glm::vec3(0.05, 0.06, 0.09);
  return request;
}

// A skin and a morph target at three times, over the ground's shadow.
frame::Request sprout() {
  std::vector objects(3, example("gallery/sprout.glb"));
  for (int i = 0; i < 3; ++i) {
    objects[i].time = 2 - (0.9 * i);
    objects[i].world_from_object = translated({0.16 * i, 0, 0});
  }
  frame::Request request = framed(objects, {.theta = 10, .margin = 0.1});
  request.lighting.ground_shadow = 0.7F;
  return request;
}

// Metal, plastic, specular-glossiness and glass over nothing, from smooth to rough.
frame::Request roughness() {
  std::vector<scene::Object> balls;
  for (int column = 0; column < 5; ++column) {
    const float r = static_cast<float>(column) / 4;
    const std::array<scene::Material, 4> materials{
        metal({1, 0.77, 0.34}, r),
        dielectric({0.6, 0.05, 0.04}, r),
        {.shading = scene::Shading::kSpecularGlossiness,
         .base_color = {0.02, 0.1, 0.4, 1},
         .glossiness = 1 - r,
         .specular_color = {0.1, 0.25, 0.2}},
        {.base_color = {0.7, 1, 0.8, 1}, .metallic = 0, .roughness = r, .transmission = 1}};
    for (int row = 0; row < 4; ++row) {
      balls.push_back(
          object_of(shape(scene::ShapeKind::kSphere), materials.at(row), translated({1.1 * column, -1.1 * row, 0})));
    }
  }
  frame::Request request = framed(balls, {.theta = 0, .phi = 90, .margin = 0.02, .ortho_height = 0});
  request.look.ambient_occlusion = false;
  return request;
}

}  // namespace

const std::map<std::string, std::function<frame::Request()>>& golden_scenes() {
  static const std::map<std::string, std::function<frame::Request()>> scenes{
      {"finishes", finishes},
      {"finishes_in_sunlight", finishes_in_sunlight},
      {"glass", glass},
      {"lights", lights},
      {"roughness", roughness},
      {"showroom", showroom},
      {"showroom_high_quality", showroom_high_quality},
      {"sprout", sprout}};
  return scenes;
}

}  // namespace offstage::test
