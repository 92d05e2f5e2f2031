#include "server/job/workload.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "proto/merge.h"
#include "renderer/scene/framing.h"

namespace offstage::server {
namespace {

// Roughly what an item takes in a posed scene. What takes more counts as several.
constexpr double kItemBytes = 256;
constexpr double kMaterialItems = 4;
constexpr double kDeformedVertexBytes = 72;  // With every attribute that can move.

}  // namespace

void check_limits(const v1::RenderJob& job, const JobLimits& limits) {
  const Field root;
  (root / "objects").count(job.objects_size(), limits.objects, "objects");
  (root / "views").count(job.views_size(), limits.views, "views");
  // An animation's length may not be known yet, but it is at least one frame.
  const Workload least(job, std::max(job.turntable(), 1U), limits);
}

void check_output_size(const v1::Camera& camera, const Field& at, const JobLimits& limits) {
  const Field camera_at = at / "camera";
  for (const auto& [name, pixels] : {std::pair("width", camera.width()), std::pair("height", camera.height())}) {
    if (pixels <= limits.output_size) continue;
    (camera_at / name)
        .fail(fmt::format("is {}, but must be from 1 to {} pixels", pixels, limits.output_size),
              Reason::kLimitExceeded);
  }
}

Workload::Workload(const v1::RenderJob& job, uint32_t frames_per_view, const JobLimits& limits)
    : limits_(limits), frames_per_view_(frames_per_view) {
  camera_.set_width(scene::CameraSettings().width);
  camera_.set_height(scene::CameraSettings().height);
  merge(camera_, job.camera());
  check_output_size(job.camera(), Field(), limits_);
  for (const v1::View& view : job.views()) add(view);
  // With no views the job itself is one, unless others are sent later.
  if (job.views().empty()) Workload(*this).add(v1::View::default_instance());
}

void Workload::add(const v1::View& view, uint32_t copies) {
  const Field root;
  v1::Camera size = camera_;
  merge(size, view.camera());
  check_output_size(size, &view == &v1::View::default_instance() ? root : root.item("views", views_), limits_);

  const Field job = root / "the job";
  job.count(views_ += copies, limits_.views, "views");
  job.count(views_ * frames_per_view_, limits_.frames, "frames");
  // Frames are below 2^30 and sides at most 2^14, so the sum cannot overflow.
  pixels_ += uint64_t{size.width()} * size.height() * frames_per_view_ * copies;
  job.count(pixels_, limits_.pixels, "pixels or more in its frames");
}

void FrameCost::learn(const scene::Model& model) {
  const auto [entry, added] = costs_.try_emplace(&model);
  if (!added) return;
  const auto size = [](const auto& list) { return static_cast<double>(list.size()); };

  struct MeshCost {
    double triangles = 0;
    double vertices = 0;
  };
  std::vector<MeshCost> meshes;
  for (const scene::Mesh& mesh : model.meshes) {
    MeshCost& sum = meshes.emplace_back();
    for (const uint32_t index : mesh.primitives) {
      const scene::Primitive& primitive = model.primitives[index];
      sum.triangles += size(primitive.indices) / (3 - static_cast<int>(primitive.topology));
      sum.vertices += size(primitive.shape.positions);
    }
  }

  Cost& cost = entry->second;
  cost.materials = kMaterialItems * size(model.materials);
  for (const scene::Animation& animation : model.animations) {
    const double channels = size(animation.channels);
    cost.posed = std::max(cost.posed, channels + std::min(kMaterialItems * channels, cost.materials));
  }
  cost.posed += size(model.nodes) + size(model.lights);
  for (const scene::Node& node : model.nodes) {
    if (node.light) ++cost.items;
    // A posed camera holds a copy of its name.
    if (node.camera)
      cost.items += 1 + std::floor((size(model.cameras[*node.camera].name) + size(node.name)) / kItemBytes);
    if (!node.mesh) continue;
    const double copies = std::max(size(node.instances), 1.0);
    cost.items += copies * std::max(size(model.meshes[*node.mesh].primitives), 1.0);
    cost.triangles += copies * meshes[*node.mesh].triangles;
    if (node.skin) cost.posed += size(model.skins[*node.skin].joints);
    if (node.skin || !node.weights.empty()) cost.deformed += meshes[*node.mesh].vertices;
    cost.deformed += size(node.weights);
  }
}

uint64_t FrameCost::check(std::span<const scene::Object> objects) const {
  const auto pose_of = [](const scene::Object& object) {
    const bool moves = !object.model->animations.empty();
    return std::tuple(object.model.get(), object.scene, object.variant, object.animation,
                      moves ? object.time : std::nullopt, object.posture.get());
  };
  std::set<decltype(pose_of(objects[0]))> poses;
  Cost sum;
  for (const scene::Object& object : objects) {
    const Cost& cost = costs_.at(object.model.get());
    sum.items += cost.items;
    if (object.material != scene::MaterialOverride{}) sum.items += cost.materials;
    sum.items += kMaterialItems * static_cast<double>(object.materials.size());
    if (object.visible) sum.triangles += cost.triangles;
    if (!poses.insert(pose_of(object)).second) continue;
    sum.items += cost.posed;
    sum.deformed += cost.deformed;
    if (object.own_vertices)
      sum.deformed += static_cast<double>(object.model->primitives.front().shape.positions.size());
  }

  const auto require = [](double amount, uint64_t limit, std::string_view things) {
    if (amount <= static_cast<double>(limit)) return;
    throw Error(Reason::kLimitExceeded,
                fmt::format("a frame has {:.0f} {}, but the limit is {}", amount, things, limit));
  };
  require(sum.items, limits_.frame_items, "items (primitives, instances, lights, cameras and nodes)");
  require(sum.triangles, limits_.frame_triangles, "triangles, lines or points");
  require(sum.deformed, limits_.frame_deformed_vertices, "skinned or morphed vertices");
  return static_cast<uint64_t>(std::min((sum.items * kItemBytes) + (sum.deformed * kDeformedVertexBytes), 0x1p60));
}

}  // namespace offstage::server
