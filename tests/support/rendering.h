// The renderer that tests share, always in checked mode. The environment chooses where it runs:
//
//   OFFSTAGE_TEST_ADAPTER         as --adapter; software by default
//   OFFSTAGE_TEST_RENDER_PASSES   as --render-passes
//   OFFSTAGE_TEST_SHADING         as --shading
//   OFFSTAGE_TEST_D3D12_LIBRARY   as --d3d12-library
//   OFFSTAGE_TEST_PICTURES        a folder that gets each colour picture from render(), named after its test
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "renderer/frame/renderer.h"
#include "tests/support/models.h"

namespace offstage::test {

// Empty if it is not set.
std::string environment_variable(const char* name);

// For a test that needs a device or a renderer of its own.
gpu::DeviceOptions device_options();

// Made on first use, and closed when the last test ends.
frame::Renderer& renderer();

frame::Result render(const frame::Request& request);

// A request with nothing to muddy a worked-out value: the white environment, one sample, no ambient occlusion and no
// tone map.
frame::Request plain_request(const std::vector<scene::Object>& objects, const scene::Camera& camera,
                             const std::vector<scene::Light>& lights = {});

// One pixel of an output.
glm::ivec4 color_at(const frame::Result& result, uint32_t x, uint32_t y);
glm::vec4 linear_at(const frame::Result& result, uint32_t x, uint32_t y);
float depth_at(const frame::Result& result, uint32_t x, uint32_t y);
glm::vec3 normal_at(const frame::Result& result, uint32_t x, uint32_t y);
uint32_t id_at(const frame::Result& result, uint32_t x, uint32_t y);

// Between linear light and sRGB levels from 0 to 255.
double srgb_level(double linear);
double linear_light(double level);

// The largest difference between two colour outputs in any channel, with colour weighted by alpha.
int largest_difference(const frame::Result& a, const frame::Result& b);

}  // namespace offstage::test
