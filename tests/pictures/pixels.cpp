#include "tests/pictures/pixels.h"

#include <fmt/format.h>

namespace offstage::test {
namespace {

std::string describe(const frame::Result& result, uint32_t x, uint32_t y) {
  std::string text = fmt::format("\n  ({}, {}):", x, y);
  const auto add = [&](const char* name, const auto& values, std::size_t channels) {
    if (values.empty()) return;
    text += fmt::format("  {}", name);
    for (std::size_t c = 0; c < channels; ++c) {
      text +=
          fmt::format(" {:.7g}", static_cast<double>(values[(((std::size_t{y} * result.width) + x) * channels) + c]));
    }
  };
  add("color", result.color, 4);
  add("linear", result.linear_color, 4);
  add("depth", result.depth, 1);
  add("normal", result.normal, 3);
  add("id", result.id, 1);
  return text;
}

}  // namespace

int count_pixels(const frame::Result& result, const PixelCheck& check) {
  int count = 0;
  for (uint32_t y = 0; y < result.height; ++y) {
    for (uint32_t x = 0; x < result.width; ++x) count += check(x, y) ? 1 : 0;
  }
  return count;
}

testing::AssertionResult every_pixel(const frame::Result& result, const PixelCheck& check) {
  std::string shown;
  int failed = 0;
  const int passed = count_pixels(result, [&](uint32_t x, uint32_t y) {
    if (check(x, y)) return true;
    if (failed++ < 4) shown += describe(result, x, y);
    return false;
  });
  return testing::AssertionResult(failed == 0 && passed > 0)
         << failed << " pixels fail, " << passed << " pass" << shown;
}

testing::AssertionResult radiance_is(const frame::Result& result, double tolerance, const Expected& expected) {
  double worst = -1;
  std::string message = "no pixel was compared";
  const int failed = count_pixels(result, [&](uint32_t x, uint32_t y) {
    const std::optional<glm::dvec3> value = expected(x, y);
    if (!value) return false;
    const glm::dvec3 errors = glm::abs(glm::dvec3(linear_at(result, x, y)) - *value);
    const double error =
        std::isnan(errors.r + errors.g + errors.b) ? HUGE_VAL : std::max({errors.r, errors.g, errors.b});
    if (error > worst) {
      worst = error;
      message = fmt::format("the worst should be {:.5g} {:.5g} {:.5g}{}", value->r, value->g, value->b,
                            describe(result, x, y));
    }
    return error > tolerance;
  });
  return testing::AssertionResult(failed == 0 && worst >= 0)
         << failed << " pixels are off by more than " << tolerance << "; " << message;
}

std::vector<frame::Quality> qualities() {
  if (device_options().shading == gpu::Shading::kForward) return {frame::Quality::kStandard};
  return {frame::Quality::kStandard, frame::Quality::kHigh};
}

frame::Result render_all(frame::Request request) {
  const frame::Translucency translucency = request.outputs.translucency;
  request.outputs = kEveryOutput;
  request.outputs.translucency = translucency;
  return render(request);
}

glm::dvec3 middle(const frame::Result& result) { return linear_at(result, result.width / 2, result.height / 2); }

glm::dvec3 point_at(const scene::Camera& camera, const glm::dvec2& pixel, double depth) {
  const glm::dvec2 across = (pixel - camera.principal) / camera.focal * (camera.orthographic ? 1 : depth);
  return camera.world_from_camera * glm::dvec4(across.x, -across.y, -depth, 1);
}

glm::dvec3 on_wall(const scene::Camera& camera, uint32_t x, uint32_t y) { return point_at(camera, {x, y}, 2); }

scene::Camera orbited(scene::Camera camera, double turn_degrees, double elevation_degrees) {
  camera.world_from_camera =
      rotated({0, 1, 0}, turn_degrees) * rotated({1, 0, 0}, -elevation_degrees) * camera.world_from_camera;
  return camera;
}

frame::Request dark_request(const std::vector<scene::Object>& objects, const scene::Camera& camera,
                            const std::vector<scene::Light>& lights) {
  frame::Request request = plain_request(objects, camera, lights);
  request.lighting.intensity = 0;
  return request;
}

scene::Light sun(const glm::dvec3& toward_light, float lux) {
  return {.intensity = lux, .direction = -glm::normalize(toward_light)};
}

scene::Material blended(scene::Material material, float alpha) {
  material.alpha_mode = scene::AlphaMode::kBlend;
  material.base_color.a = alpha;
  return material;
}

scene::Material glass(const glm::vec3& color, float roughness) {
  scene::Material material = dielectric(color, roughness);
  material.transmission = 1;
  return material;
}

}  // namespace offstage::test
