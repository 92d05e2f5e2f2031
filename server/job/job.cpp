#include "server/job/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>
#include <set>

#include "common/cancellation.h"
#include "proto/utf8.h"
#include "server/job/keys.h"
#include "server/job/limits.h"
#include "server/job/materials.h"

namespace offstage::server {
namespace {

const glm::dmat4 kUnturned(1);

// 0 if it has no animation.
double clip_duration(const scene::Object& object) {
  const std::vector<scene::Animation>& animations = object.model->animations;
  return animations.empty() ? 0 : animations[object.animation.value_or(0)].duration;
}

bool changes_scene(const v1::View& view) {
  return view.has_time() || !view.objects().empty() || !view.lights().empty();
}

}  // namespace

Job::Job(const v1::RenderJob& spec, JobAssets assets, std::function<bool()> cancelled)
    : assets_(std::move(assets)),
      cancelled_(std::move(cancelled)),
      key_(job_key(spec, assets_.contents)),
      settings_(read_settings(spec)),
      outputs_(read_outputs(spec)),
      wanted_(wanted_outputs(outputs_, spec.translucency())),
      index_(spec),
      id_mode_(spec.id_mode() == v1::RenderJob::PER_NODE ? scene::IdMode::kNode : scene::IdMode::kObject),
      turntable_(spec.turntable()),
      frame_rate_(spec.has_frame_rate() ? std::optional(spec.frame_rate()) : std::nullopt),
      loop_(spec.loop()),
      model_lights_(static_cast<scene::ModelLights>(std::max(spec.model_lights() - 1, 0))) {
  if (frame_rate_ && !settings_.time) settings_.time = 0;
  read_objects(spec);
  steps_ = count_steps(spec);
  const Field root;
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
  for (int i = 0; i < spec.objects_size(); ++i) {
    objects.push_back(read_object(spec.objects(i), &assets_, root.item("objects", i)));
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
  const Field camera = at / "camera";
  if (!settings.model_camera.empty()) {
    (camera / "from_model").within([&] { scene::find_camera(*start_, settings.model_camera); });
  }
  return settings;
}

void Job::check(const v1::View& view, const Field& view_at) const {
  stop_if_cancelled();
  checked_settings(view, view_at);
  uint64_t changed = 0;
  for (int i = 0; i < view.objects_size(); ++i)
    changed += index_.find(view.objects(i), view_at.item("objects", i)).size();
  (view_at / "objects").count(changed, limits().frame_items, "changes, counting one for each object with a label");
  for (int i = 0; i < view.objects_size(); ++i) {
    const Field at = view_at.item("objects", i);
    for (const uint32_t object : index_.find(view.objects(i), at)) {
      scene::Object trial{.model = (*objects_)[object].model};
      apply_change(trial, view.objects(i), &assets_, at);
    }
  }
}

FramedView Job::framed(const v1::View& view, uint32_t index) const {
  const Field root;
  // The default view is the job itself, so its mistakes are the job's.
  const bool plain = index == 0 && view.ByteSizeLong() == 0;
  return {*this, view, plain ? root : root.item("views", index)};
}

const std::string& Job::node_name(uint32_t object, uint32_t node) const {
  return node_names_.at((*objects_)[object].model.get())[node];
}

std::shared_ptr<const scene::Posed> Job::pose(const std::vector<scene::Object>& objects, const Settings& settings,
                                              double elapsed, const glm::dmat4& turn) const {
  stop_if_cancelled();
  cost_.check(objects);
  const scene::PoseOptions options{
      .lights = settings.lights, .ids = id_mode_, .turn = turn, .model_lights = model_lights_};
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

FramedView::FramedView(const Job& job, const v1::View& view, const Field& at)
    : job_(&job), settings_(job.checked_settings(view, at)), objects_(job.objects_), start_(job.start_) {
  if (!view.objects().empty()) {
    std::vector<scene::Object> objects = *objects_;
    for (int i = 0; i < view.objects_size(); ++i) {
      const Field change_at = at.item("objects", i);
      for (const uint32_t object : job.index_.find(view.objects(i), change_at)) {
        apply_change(objects[object], view.objects(i), &job.assets_, change_at);
      }
    }
    objects_ = std::make_shared<const std::vector<scene::Object>>(std::move(objects));
  }
  at.within([&] {
    if (changes_scene(view)) start_ = job.pose(*objects_, settings_, 0, kUnturned);
    if (!settings_.model_camera.empty()) {
      settings_.camera.file_camera = scene::find_camera(*start_, settings_.model_camera);
      settings_.fit_job = false;
    }
    framing_ = fit();
  });
}

scene::Framing FramedView::fit() const {
  const Job& job = *job_;
  const scene::Subject subject{
      .poses = job.frame_rate_ ? job.steps_ : 1,
      .pose =
          [&](std::size_t step) {
            const double elapsed = job.frame_rate_ ? static_cast<double>(step) / *job.frame_rate_ : 0;
            if (!settings_.fit_job) return pose(elapsed, kUnturned)->scene;
            return (step == 0 ? job.start_ : job.pose(*job.objects_, job.settings_, elapsed, kUnturned))->scene;
          },
      .turning = job.turntable_ > 0};
  return scene::frame_camera(settings_.camera, subject);
}

std::shared_ptr<const scene::Posed> FramedView::pose(double elapsed, const glm::dmat4& turn,
                                                     const std::string& variant) const {
  if (variant.empty())
    return elapsed == 0 && turn == kUnturned ? start_ : job_->pose(*objects_, settings_, elapsed, turn);
  std::vector<scene::Object> objects = *objects_;
  for (scene::Object& object : objects) {
    const std::map<std::string, uint32_t>& indices = job_->variant_indices_.at(object.model.get());
    if (indices.contains(variant)) object.variant = indices.at(variant);
  }
  return job_->pose(objects, settings_, elapsed, turn);
}

PlannedFrame FramedView::frame(uint32_t step) const {
  const Job& job = *job_;
  const uint32_t moment = step % job.steps_;
  return frame_at(job.frame_rate_ ? moment / *job.frame_rate_ : 0,
                  job.turntable_ > 0 ? 360.0 * moment / job.turntable_ : 0,
                  job.variants_.empty() ? "" : job.variants_[step / job.steps_]);
}

PlannedFrame FramedView::frame_at(double elapsed, double degrees, const std::string& variant) const {
  const glm::dmat4 turn = degrees == 0 ? kUnturned : scene::turntable(framing_.pivot, degrees);
  PlannedFrame planned{.request = {.camera = framing_.camera,
                                   .lighting = settings_.lighting,
                                   .look = settings_.look,
                                   .outputs = job_->wanted_},
                       .posed = pose(elapsed, turn, variant),
                       .target = framing_.target,
                       .axes = settings_.axes,
                       .time = settings_.time ? std::optional(*settings_.time + elapsed) : std::nullopt,
                       .turn = degrees,
                       .variant = variant,
                       .far_given = settings_.camera.clip_far.has_value()};
  if (planned.posed != job_->start_) planned.pose_bytes = job_->pose_bytes_;
  frame::Request& request = planned.request;
  request.scene = planned.posed->scene;

  if (settings_.camera.file_camera && elapsed != 0) {
    // A model's camera follows its animation, but does not ride the turntable.
    scene::CameraSettings moved = settings_.camera;
    moved.file_camera = scene::find_camera(*planned.posed, settings_.model_camera);
    moved.file_camera->world_from_camera = glm::inverse(turn) * moved.file_camera->world_from_camera;
    const scene::Framing framing = scene::frame_camera(moved, scene::still(request.scene));
    request.camera = framing.camera;
    planned.target = framing.target;
  } else if (settings_.fit_job) {
    scene::fit_clip_planes(request.camera, request.scene->bounds, settings_.camera.clip_near,
                           settings_.camera.clip_far);
  }
  // The ground stays where it is while an animated model jumps.
  if (job_->frame_rate_ && !request.lighting.ground_height && !framing_.bounds.empty()) {
    request.lighting.ground_height = framing_.bounds.min.y;
  }
  return planned;
}

}  // namespace offstage::server
