// What the picture tests share. Their expectations are worked out from geometry, physics and the specifications.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "tests/support/expect.h"
#include "tests/support/rendering.h"

namespace offstage::test {

inline constexpr double kPi = std::numbers::pi;
inline constexpr frame::Outputs kEveryOutput{.linear_color = true, .depth = true, .normal = true, .id = true};
inline const glm::vec4 kRed(1, 0, 0, 1);
inline const glm::vec4 kGreen(0, 1, 0, 1);
inline const glm::vec4 kBlue(0, 0, 1, 1);

using PixelCheck = std::function<bool(uint32_t x, uint32_t y)>;

// A failure shows every output of the first pixels that do not pass.
testing::AssertionResult every_pixel(const frame::Result& result, const PixelCheck& check);
int count_pixels(const frame::Result& result, const PixelCheck& check);

// Compares linear colour with `expected` at each pixel for which it gives a value, of which there must be some.
using Expected = std::function<std::optional<glm::dvec3>(uint32_t x, uint32_t y)>;
testing::AssertionResult radiance_is(const frame::Result& result, double tolerance, const Expected& expected);

// Paths are the same however a frame is shaded, so a run with forward shading leaves high quality out.
std::vector<frame::Quality> qualities();

// The request, with kEveryOutput.
frame::Result render_all(frame::Request request);

// Linear colour in the middle of the picture.
glm::dvec3 middle(const frame::Result& result);

// The point of the world that a pixel shows at a depth.
glm::dvec3 point_at(const scene::Camera& camera, const glm::dvec2& pixel, double depth);
// Where a pixel of ortho_camera() or pinhole_camera() meets the plane z = 0.
glm::dvec3 on_wall(const scene::Camera& camera, uint32_t x, uint32_t y);

// The camera moved about the origin: first raised, then turned about +Y.
scene::Camera orbited(scene::Camera camera, double turn_degrees, double elevation_degrees);

// A request lit by `lights` alone.
frame::Request dark_request(const std::vector<scene::Object>& objects, const scene::Camera& camera,
                            const std::vector<scene::Light>& lights);
scene::Light sun(const glm::dvec3& toward_light, float lux);

scene::Material blended(scene::Material material, float alpha);
scene::Material glass(const glm::vec3& color = glm::vec3(1), float roughness = 0);

}  // namespace offstage::test
