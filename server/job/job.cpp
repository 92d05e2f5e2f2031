#include "server/job/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/cancellation.h"
#include "proto/merge.h"
#include "proto/utf8.h"
#include "server/job/camera.h"
#include "server/job/keys.h"
#include "server/job/limits.h"
#include "server/job/materials.h"
#include "server/job/postures.h"

namespace offstage::server {
namespace {

const glm::dmat4 kUnturned(1);

uint64_t nodes_of(const scene::Object& object) { return object.model->nodes.size() + object.model->joints.size(); }

// 0 if it has no animation.
double clip_duration(const scene::Object& object) {
  const std::vector<scene::Animation>& animations = object.model->animations;
  return animations.empty() ? 0 : animations[object.animation.value_or(0)].duration;
}

}  // namespace

Job::Job(const v1::RenderJob& spec, JobAssets assets, std::function<bool()> cancelled)
    : assets_(std::move(assets)),
      cancelled_(std::move(cancelled)),
      key_(job_key(spec, assets_.contents)),
      settings_(read_settings(spec)),
      outputs_(read_outputs(spec)),
      wanted_(wanted_outputs(outputs_, spec)),
      index_(spec),
      id_mode_(spec.id_mode() == v1::RenderJob::PER_NODE ? scene::IdMode::kNode : scene::IdMode::kObject),
      turntable_(spec.turntable()),
      frame_rate_(spec.has_frame_rate() ? std::optional(spec.frame_rate()) : std::nullopt),
      loop_(spec.loop()),
      model_lights_(static_cast<scene::ModelLights>(std::max(spec.model_lights() - 1, 0))) {
  if (frame_rate_ && !settings_.time) settings_.time = 0;
  read_objects(spec);
  steps_ = count_steps(spec);
  if (spec.has_flow_to()) flow_to_ = std::make_unique<v1::View>(spec.flow_to());
  const Field root;
  settings_.anchor = anchor_of(settings_, root);
  if (spec.all_variants()) list_variants();
  (root / "all_variants").count(uint64_t{steps_} * variants_.size(), limits().frames, "frames");
  const Workload within_limits(spec, frames_per_view(), limits());
  start_ = pose(*objects_, settings_, 0, kUnturned);
  if (!start_->ids.empty()) check_highest_id(outputs_, std::ranges::max(start_->ids, {}, &scene::IdEntry::id).id);
  checked_settings(v1::View::default_instance(), root);
  for (int i = 0; i < spec.views_size(); ++i) check(spec.views(i), root.item("views", i));
}

void Job::stop_if_cancelled() const {
  if (cancelled_ && cancelled_()) throw cancellation();
}

void Job::read_objects(const v1::RenderJob& spec) {
  const Field root;
  std::vector<scene::Object> objects;
  objects.reserve(spec.objects_size());
  uint64_t posed = 0;
  for (int i = 0; i < spec.objects_size(); ++i) {
    objects.push_back(read_object(spec.objects(i), &assets_, settings_.world, root.item("objects", i)));
    if (objects.back().posture) {
      posed += nodes_of(objects.back());
      (root / "objects").count(posed, limits().frame_items, "nodes in models that they pose");
    }
    if (has_unmapped_texture(objects.back())) {
      assets_.warnings.push_back(
          fmt::format("objects[{}]: a mesh has no texture coordinates, so its new texture shows as one colour", i));
    }
    const scene::Model* model = objects.back().model.get();
    cost_.learn(*model);
    if (wanted_.id && id_mode_ == scene::IdMode::kNode && !node_names_.contains(model)) {
      std::vector<std::string>& names = node_names_[model];
      for (const scene::Node& node : model->nodes) names.push_back(valid_utf8(node.name, kMaxNameBytes));
    }
  }
  pose_bytes_ = cost_.check(objects);
  assets_.hold(pose_bytes_);
  place_objects(objects, spec);
  objects_ = std::make_shared<const std::vector<scene::Object>>(std::move(objects));
}

void Job::list_variants() {
  constexpr uint64_t kMostNameBytes = 1 << 20;  // They go in one message.
  std::set<std::string> listed;
  uint64_t bytes = 0;
  for (const scene::Object& object : *objects_) {
    const auto [indices, added] = variant_indices_.try_emplace(object.model.get());
    for (uint32_t i = 0; added && i < object.model->variants.size(); ++i) {
      std::string name = valid_utf8(object.model->variants[i], kMaxNameBytes);
      while (name.empty() || indices->second.contains(name)) name += fmt::format("{}{}", name.empty() ? "" : "-", i);
      indices->second[name] = i;
      if (!listed.insert(name).second) continue;
      bytes += name.size();
      variants_.push_back(std::move(name));
    }
  }
  const Field root;
  (root / "all_variants").count(bytes, kMostNameBytes, "bytes of names");
}

uint32_t Job::count_steps(const v1::RenderJob& spec) const {
  if (turntable_ > 0) return turntable_;
  if (!frame_rate_) return 1;

  const Field root;
  double seconds = spec.duration();
  if (!spec.has_duration()) {
    for (const scene::Object& object : *objects_) {
      if (object.model->animations.empty()) continue;
      const double start = loop_ ? 0 : object.time.value_or(*settings_.time);
      seconds = std::max(seconds, clip_duration(object) - start);
    }
    if (seconds <= 0) {
      (root / "frame_rate").fail("is given, but no model has an animation left to play: add duration or turntable");
    }
  }
  // A clip's length is a float, so a whole number of frames may come out slightly above itself.
  const double steps = std::max(std::ceil((seconds * *frame_rate_ * (1 - 1e-7)) - 1e-4), 1.0);
  if (steps > limits().frames) {
    (root / "frame_rate")
        .fail(fmt::format("gives {} frames in {} s, but the limit is {}", steps, seconds, limits().frames),
              Reason::kLimitExceeded);
  }
  return static_cast<uint32_t>(steps);
}

std::optional<scene::Anchor> Job::anchor_of(const Settings& settings, const Field& at) const {
  if (!is_mounted(settings.given_camera)) return std::nullopt;
  return find_anchor(settings.given_camera.parent(), *objects_, index_, at / "camera.parent");
}

Settings Job::checked_settings(const v1::View& view, const Field& at) const {
  Settings settings = read_view(settings_, view, at);
  check_together(settings, outputs_, at);
  check_output_size(view.camera(), at, limits());
  const Field environment = at / "environment";
  settings.lighting.environment = assets_.environment(settings.environment, environment / "image");
  const Field look = at / "look";
  if (!settings.background_image.empty() && !settings.lighting.skybox) {
    settings.look.background_image = assets_.picture(settings.background_image, look / "background_image");
  }
  if (view.camera().has_parent()) settings.anchor = anchor_of(settings, at);
  const Field camera = at / "camera";
  if (!settings.model_camera.empty()) {
    (camera / "from_model").within([&] { scene::find_camera(*start_, settings.model_camera); });
  }
  return settings;
}

void Job::count_changes(const v1::View& view, const Field& at) const {
  uint64_t changed = 0;
  for (int i = 0; i < view.objects_size(); ++i) {
    const v1::ObjectChange& change = view.objects(i);
    const uint64_t names = change.nodes_size() + change.joints_size();
    for (const uint32_t object : index_.find(change, at.item("objects", i)))
      changed += 1 + (names > 0 ? names + nodes_of((*objects_)[object]) : 0);
    (at / "objects")
        .count(changed, limits().frame_items,
               "changes, counting one for each object with a label, and each node of one that is posed");
  }
}

void Job::check(const v1::View& view, const Field& view_at) const {
  stop_if_cancelled();
  checked_settings(view, view_at);
  count_changes(view, view_at);
  for (int i = 0; i < view.objects_size(); ++i) {
    const Field at = view_at.item("objects", i);
    for (const uint32_t object : index_.find(view.objects(i), at)) {
      scene::Object trial{.model = (*objects_)[object].model, .own_vertices = (*objects_)[object].own_vertices};
      apply_change(trial, view.objects(i), &assets_, settings_.world, at);
    }
  }
}

FramedView Job::framed(const v1::View& view, uint32_t index, const v1::View* following) const {
  const Field root;
  // The default view is the job itself, so its mistakes are the job's.
  const bool plain = index == 0 && view.ByteSizeLong() == 0;
  return framed(view, plain ? root : root.item("views", index), following);
}

const std::string& Job::node_name(uint32_t object, uint32_t node) const {
  return node_names_.at((*objects_)[object].model.get())[node];
}

std::shared_ptr<const scene::Posed> Job::pose(const std::vector<scene::Object>& objects, const Settings& settings,
                                              double elapsed, const glm::dmat4& turn) const {
  stop_if_cancelled();
  cost_.check(objects);
  const scene::PoseOptions options{.lights = settings.lights,
                                   .ids = id_mode_,
                                   .turn = turn,
                                   .model_lights = model_lights_,
                                   .anchor = settings.anchor};
  if (!settings.time && !loop_) return std::make_shared<const scene::Posed>(scene::pose(objects, options));

  std::vector<scene::Object> timed = objects;
  for (scene::Object& object : timed) {
    if (!object.time) object.time = settings.time;
    if (!object.time) continue;
    *object.time += elapsed;
    const double duration = clip_duration(object);
    if (loop_ && duration > 0) *object.time -= duration * std::floor(*object.time / duration);
  }
  return std::make_shared<const scene::Posed>(scene::pose(timed, options));
}

}  // namespace offstage::server
