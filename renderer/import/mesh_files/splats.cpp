#include "renderer/import/mesh_files/splats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <numeric>

#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/import/geometry.h"
#include "renderer/import/mesh_files/surfaces.h"

namespace offstage::import {
namespace {

// NAME0, NAME1 and so on, for as long as there are any.
std::vector<std::size_t> series(const PlyElement& element, std::string_view name) {
  constexpr std::size_t kMost = 3 * 24;
  std::vector<std::size_t> columns;
  while (const auto column = element.find({fmt::format("{}{}", name, columns.size())})) {
    columns.push_back(*column);
    if (columns.size() == kMost) break;
  }
  return columns;
}

// The furthest point in each of 98 directions, of ellipsoids that end where a splat has faded to a seventh.
std::vector<glm::vec3> outline_of(const scene::Primitive& points) {
  constexpr float kDeviations = 2;
  std::vector<glm::vec3> outline;
  for (int i = 0; i < 125; ++i) {
    const glm::ivec3 cell = glm::ivec3(i % 5, i / 5 % 5, i / 25) - 2;
    if (glm::any(glm::equal(glm::abs(cell), glm::ivec3(2)))) outline.push_back(glm::normalize(glm::vec3(cell)));
  }
  parallel_for(outline.size(), [&](std::size_t which) {
    const glm::vec3 along = outline[which];
    float best = -HUGE_VALF;
    for (std::size_t i = 0; i < points.shape.positions.size(); ++i) {
      const glm::vec3 size = kDeviations * points.splats.scales[i];
      if (glm::dot(points.shape.positions[i], along) + std::max({size.x, size.y, size.z}) <= best) continue;
      const glm::vec4& stored = points.splats.rotations[i];
      const glm::quat turn(stored.w, stored.x, stored.y, stored.z);
      const glm::vec3 point = points.shape.positions[i] + turn * (size * glm::vec3(direction(size * (along * turn))));
      if (glm::dot(point, along) > best) best = glm::dot(outline[which] = point, along);
    }
  });
  return outline;
}

}  // namespace

std::optional<scene::Model> read_splats(Context& context, PlyFile& file) {
  const std::vector<PlyElement>& elements = file.elements();
  if (std::ranges::any_of(elements,
                          [](const PlyElement& element) { return element.find({"packed_position"}).has_value(); })) {
    throw Error(Reason::kUnsupportedExtension,
                "it holds compressed splats, which Offstage cannot read: export it as an uncompressed PLY");
  }
  if (elements.empty()) return std::nullopt;
  const PlyElement& element = elements.front();
  const std::vector<std::size_t> base = series(element, "f_dc_");
  const std::vector<std::size_t> rest = series(element, "f_rest_");
  const std::vector<std::size_t> scale = series(element, "scale_");
  const std::vector<std::size_t> turn = series(element, "rot_");
  const auto opacity = element.find({"opacity"});
  const auto x = element.find({"x"});
  const auto y = element.find({"y"});
  const auto z = element.find({"z"});
  if (base.size() < 3 || scale.size() < 2 || turn.size() < 4 || !opacity || !x || !y || !z) return std::nullopt;

  // All the reds come first, then the greens.
  const std::size_t stored = rest.size() / 3;
  const auto bands = std::min<std::size_t>(static_cast<std::size_t>(std::sqrt(static_cast<double>(stored + 1))), 4);
  const std::size_t terms = bands * bands;
  if (terms <= stored)
    context.warn([&] { return fmt::format("the splats' harmonics above degree {} are ignored", bands - 1); });
  const LazyText what = [] { return "the splats"; };
  context.spend(Resource::kVertices, element.count, what);
  context.spend(Resource::kTriangles, element.count, what);
  context.spend(Resource::kBytes, element.count * (terms + 4) * sizeof(glm::vec3), what);

  scene::Model model{.materials = {{.shading = scene::Shading::kUnlit, .alpha_mode = scene::AlphaMode::kBlend}},
                     .primitives = {{.topology = scene::Topology::kPoints}},
                     .meshes = {{{0}}},
                     .nodes = {{.mesh = 0}},
                     .scenes = {{.roots = {0}}},
                     .states_axes = false};
  scene::Primitive& points = model.primitives.front();
  scene::Splats& splats = points.splats;
  uint64_t unusable = 0;
  while (const PlyRow* row = file.next_row(element)) {
    const auto at = [&](std::size_t column) { return (*row)[column][0]; };
    const glm::dvec3 position(at(*x), at(*y), at(*z));
    // 2D Gaussian Splatting's are flat.
    const glm::dvec3 size =
        glm::exp(glm::dvec3(at(scale[0]), at(scale[1]), scale.size() > 2 ? at(scale[2]) : -HUGE_VAL));
    const glm::dvec4 rotation(at(turn[1]), at(turn[2]), at(turn[3]), at(turn[0]));
    if (!(glm::length(position) + glm::length(size) + glm::length(rotation) < 1e18) || std::isnan(at(*opacity))) {
      ++unusable;
      continue;
    }
    points.shape.positions.emplace_back(position);
    splats.scales.emplace_back(size);
    points.largest_radius =
        std::max(points.largest_radius, static_cast<float>(scene::Splats::kReach * std::max({size.x, size.y, size.z})));
    splats.rotations.emplace_back(glm::length(rotation) > 0 ? glm::normalize(rotation) : glm::dvec4(0, 0, 0, 1));
    splats.opacities.push_back(static_cast<float>(1 / (1 + std::exp(-at(*opacity)))));
    splats.harmonics.push_back(floats_or_zero({at(base[0]), at(base[1]), at(base[2])}));
    for (std::size_t term = 0; term + 1 < terms; ++term) {
      splats.harmonics.push_back(
          floats_or_zero({at(rest[term]), at(rest[stored + term]), at(rest[(2 * stored) + term])}));
    }
  }
  if (splats.empty()) throw Error(Reason::kInvalidAsset, "the file has no splat whose numbers are finite");
  if (unusable > 0)
    context.warn([&] { return fmt::format("{} splats are left out, for numbers that are not finite", unusable); });
  points.indices.resize(splats.scales.size());
  std::iota(points.indices.begin(), points.indices.end(), 0U);
  finish_shape(points);
  splats.outline = outline_of(points);
  return model;
}

}  // namespace offstage::import
