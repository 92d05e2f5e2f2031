#include "renderer/sensor/silhouettes.h"

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>
#include <numbers>

#include "renderer/scene/framing.h"
#include "renderer/sensor/lens.h"

namespace offstage::sensor {
namespace {

struct Subject {
  std::vector<scene::Piece> pieces;
  scene::Bounds bounds;
  bool has_width = false;  // Points and lines reach beyond their vertices.
};

std::map<uint32_t, Subject> subjects_of(const scene::PosedScene& scene, std::span<const uint32_t> ids) {
  std::map<uint32_t, Subject> subjects;
  if (ids.empty()) return subjects;
  for (const uint32_t id : ids) subjects[id];
  for (const scene::Piece& piece : scene.pieces) {
    const auto found = subjects.find(piece.id);
    if (found == subjects.end()) continue;
    found->second.pieces.push_back(piece);
    found->second.bounds.add(piece.bounds);
    found->second.has_width |=
        scene.models[piece.model]->primitives[piece.primitive].topology != scene::Topology::kTriangles;
  }
  std::erase_if(subjects, [](const auto& each) { return each.second.pieces.empty(); });
  return subjects;
}

// By the balls around them, so that it holds for any lens.
bool may_overlap(const Subject& a, const Subject& b, const scene::Camera& camera) {
  if (a.has_width || b.has_width) return true;
  if (camera.orthographic) {
    const glm::dvec3 across =
        glm::cross(a.bounds.center() - b.bounds.center(), glm::dvec3(camera.world_from_camera[2]));
    return glm::length(across) < a.bounds.radius() + b.bounds.radius() + (1 / camera.focal.y);
  }
  const auto towards = [&](const Subject& subject) {
    return subject.bounds.center() - glm::dvec3(camera.world_from_camera[3]);
  };
  const auto reach = [&](const Subject& subject) {
    const double sine = subject.bounds.radius() / glm::length(towards(subject));
    return sine < 1 ? std::asin(sine) : std::numbers::pi;
  };
  const double apart = std::atan2(glm::length(glm::cross(towards(a), towards(b))), glm::dot(towards(a), towards(b)));
  return apart < reach(a) + reach(b) + (1 / camera.focal.y);
}

}  // namespace

std::vector<frame::Request> layers_of(const frame::Request& whole, std::span<const uint32_t> ids) {
  const std::map<uint32_t, Subject> subjects = subjects_of(*whole.scene, ids);
  std::vector<std::vector<const Subject*>> layers;
  for (const auto& entry : subjects) {
    const auto in_the_way = [&](const Subject* other) { return may_overlap(entry.second, *other, whole.camera); };
    const auto free =
        std::ranges::find_if(layers, [&](const auto& layer) { return std::ranges::none_of(layer, in_the_way); });
    (free != layers.end() ? *free : layers.emplace_back()).push_back(&entry.second);
  }

  std::vector<frame::Request> requests;
  for (const std::vector<const Subject*>& layer : layers) {
    auto scene = std::make_shared<scene::PosedScene>(scene::PosedScene{.models = whole.scene->models,
                                                                       .materials = whole.scene->materials,
                                                                       .bounds = whole.scene->bounds,
                                                                       .pictures = whole.scene->pictures});
    for (const Subject* subject : layer)
      scene->pieces.insert(scene->pieces.end(), subject->pieces.begin(), subject->pieces.end());
    requests.push_back(
        {.scene = std::move(scene),
         .camera = whole.camera,
         .lighting = {.environment = whole.lighting.environment},
         .look = {.samples = 1, .point_size = whole.look.point_size, .line_width = whole.look.line_width},
         .outputs = {.color = false, .id = true, .translucency = whole.outputs.translucency}});
  }
  return requests;
}

std::vector<uint32_t> cut_by_the_border(const frame::Request& whole, std::span<const uint32_t> ids) {
  const scene::Camera& camera = whole.camera;
  const Lens lens(camera);
  const glm::dmat4 camera_from_world = glm::inverse(scene::flip_camera_axes(camera.world_from_camera));
  std::vector<uint32_t> cut;
  for (const auto& [id, subject] : subjects_of(*whole.scene, ids)) {
    bool inside = !subject.has_width;
    for (int i = 0; i < 8; ++i) {
      const std::optional<glm::dvec2> pixel =
          lens.pixel_of(camera_from_world * glm::dvec4(subject.bounds.corner(i), 1));
      inside = inside && pixel && pixel->x > -1 && pixel->y > -1 && pixel->x < camera.width && pixel->y < camera.height;
    }
    if (!inside) cut.push_back(id);
  }
  return cut;
}

Silhouettes::Silhouettes(std::span<const uint32_t> ids, std::size_t pixels)
    : masks(ids.size() * pixels), channels_(ids.size()) {
  for (uint32_t channel = 0; channel < ids.size(); ++channel) channels_of_[ids[channel]].push_back(channel);
}

void Silhouettes::add(const encode::Pixels<uint32_t>& layer) {
  for (const encode::IdRegion& region : encode::id_regions(layer)) {
    regions[region.id] = region;
    for (const uint32_t channel : channels_of_.at(region.id)) {
      for (std::size_t y = region.y; y < region.y + region.height; ++y) {
        const std::size_t first = (y * layer.width) + region.x;
        for (std::size_t i = first; i < first + region.width; ++i)
          masks[(i * channels_) + channel] = layer.values[i] == region.id ? 1 : 0;
      }
    }
  }
}

}  // namespace offstage::sensor
