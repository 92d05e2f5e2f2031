#include "tests/support/rendering.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <optional>

#include "common/error.h"
#include "common/files.h"
#include "renderer/encode/encode.h"
#include "renderer/import/import.h"

namespace offstage::test {
namespace {

// GoogleTest tears it down before static destructors run, by which time the driver may be gone.
struct Shared : testing::Environment {
  void TearDown() override { renderer.reset(); }

  std::optional<frame::Renderer> renderer;
  std::map<std::string, int> pictures_saved;  // By test.
};

Shared* const shared = static_cast<Shared*>(testing::AddGlobalTestEnvironment(new Shared));

void save(const frame::Result& result, const std::string& folder) {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::string name = fmt::format("{}.{}", test.test_suite_name(), test.name());
  std::ranges::replace(name, '/', '.');
  write_file(path_from_utf8(fmt::format("{}/{}-{}.png", folder, name, shared->pictures_saved[name]++)),
             encode::png({result.width, result.height, 4, result.color}));
}

scene::Image decode_here(const scene::Image& image, uint32_t level, bool srgb,
                         const std::function<bool()>& /*cancelled*/) {
  return import::import_texture(image.encoded, level, srgb);
}

// The names are in the enumeration's order, and the first is the default.
template <typename Choice>
Choice chosen(const char* variable, const std::vector<std::string>& names) {
  const std::string value = environment_variable(variable);
  const auto found = value.empty() ? names.begin() : std::ranges::find(names, value);
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  throw Error(Reason::kInvalidJob,
              fmt::format("{} is \"{}\"; it must be one of {}", variable, value, fmt::join(names, ", ")));
}

std::size_t index_of(const frame::Result& result, uint32_t x, uint32_t y) {
  return (std::size_t{y} * result.width) + x;
}

}  // namespace

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

gpu::DeviceOptions device_options() {
  const std::string adapter = environment_variable("OFFSTAGE_TEST_ADAPTER");
  return {.adapter = adapter.empty() ? "software" : adapter,
          .render_passes = chosen<gpu::RenderPasses>("OFFSTAGE_TEST_RENDER_PASSES", {"auto", "native", "lowered"}),
          .shading = chosen<gpu::Shading>("OFFSTAGE_TEST_SHADING", {"auto", "forward", "visibility"}),
          .d3d12_library = path_from_utf8(environment_variable("OFFSTAGE_TEST_D3D12_LIBRARY")),
          .checked = true};
}

frame::Renderer& renderer() {
  if (!shared->renderer) {
    const gpu::DeviceInfo& info =
        shared->renderer
            .emplace(frame::RendererOptions{.device = device_options(), .residency = {.decode = decode_here}})
            .info();
    fmt::print("Rendering on {} ({}) through {}, with {} render passes\n", info.adapter().name, info.adapter().driver,
               info.runtime, info.native_render_passes ? "native" : "lowered");
  }
  return *shared->renderer;
}

frame::Result render(const frame::Request& request) {
  frame::Result result = renderer().render(request).get();
  const std::string folder = environment_variable("OFFSTAGE_TEST_PICTURES");
  if (!folder.empty() && !result.color.empty()) save(result, folder);
  return result;
}

frame::Request plain_request(const std::vector<scene::Object>& objects, const scene::Camera& camera,
                             const std::vector<scene::Light>& lights) {
  return {.scene = scene::pose(objects, {.lights = lights}).scene,
          .camera = camera,
          .lighting = {.environment = white_environment()},
          .look = {.samples = 1, .ambient_occlusion = false, .tone_map = frame::ToneMap::kNone}};
}

glm::ivec4 color_at(const frame::Result& result, uint32_t x, uint32_t y) {
  const std::size_t at = 4 * index_of(result, x, y);
  return {result.color.at(at), result.color.at(at + 1), result.color.at(at + 2), result.color.at(at + 3)};
}

glm::vec4 linear_at(const frame::Result& result, uint32_t x, uint32_t y) {
  const std::size_t at = 4 * index_of(result, x, y);
  const std::vector<float>& values = result.linear_color;
  return {values.at(at), values.at(at + 1), values.at(at + 2), values.at(at + 3)};
}

float depth_at(const frame::Result& result, uint32_t x, uint32_t y) { return result.depth.at(index_of(result, x, y)); }

glm::vec3 normal_at(const frame::Result& result, uint32_t x, uint32_t y) {
  const std::size_t at = 3 * index_of(result, x, y);
  return {result.normal.at(at), result.normal.at(at + 1), result.normal.at(at + 2)};
}

uint32_t id_at(const frame::Result& result, uint32_t x, uint32_t y) { return result.id.at(index_of(result, x, y)); }

double srgb_level(double linear) {
  return 255 * (linear <= 0.0031308 ? 12.92 * linear : (1.055 * std::pow(std::min(linear, 1.0), 1 / 2.4)) - 0.055);
}

double linear_light(double level) {
  const double value = level / 255;
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

int largest_difference(const frame::Result& a, const frame::Result& b) {
  if (a.color.empty() || a.color.size() != b.color.size()) return 255;
  const auto weighted = [](const frame::Result& result, std::size_t i) -> int {
    return i % 4 == 3 ? result.color[i] : ((result.color[i] * result.color[i | 3U]) + 127) / 255;
  };
  int largest = 0;
  for (std::size_t i = 0; i < a.color.size(); ++i)
    largest = std::max(largest, std::abs(weighted(a, i) - weighted(b, i)));
  return largest;
}

}  // namespace offstage::test
