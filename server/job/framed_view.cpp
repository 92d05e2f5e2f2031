// FramedView, which job.h declares.
#include <glm/matrix.hpp>

#include "proto/merge.h"
#include "server/job/job.h"

namespace offstage::server {
namespace {

const glm::dmat4 kUnturned(1);

bool changes_scene(const v1::View& view) {
  return view.has_time() || !view.objects().empty() || !view.lights().empty() || view.camera().has_parent();
}

// `view` with the changes that move something.
v1::View moved_by(const v1::View& view, const v1::View& changes) {
  v1::View moved;
  *moved.mutable_camera() = view.camera();
  merge(*moved.mutable_camera(), changes.camera());
  for (const v1::View* each : {&view, &changes}) {
    if (each->has_time()) moved.set_time(each->time());
    moved.mutable_objects()->MergeFrom(each->objects());
  }
  for (v1::ObjectChange& change : *moved.mutable_objects()) {
    change.clear_material();
    change.clear_materials();
  }
  return moved;
}

}  // namespace

FramedView Job::framed(const v1::View& view, const Field& at, const v1::View* following) const {
  FramedView framed(*this, view, at);
  if (!wanted_.flow) return framed;
  const v1::View* changes = view.has_flow_to() ? &view.flow_to() : flow_to_.get();
  if (changes != nullptr) {
    if (changes->has_flow_to()) (at / "flow_to").fail("cannot have a flow_to of its own");
    framed.flow_to_.reset(new FramedView(*this, moved_by(view, *changes), at / "flow_to"));
  } else if (following != nullptr && turntable_ == 0 && !frame_rate_) {
    framed.flow_to_.reset(new FramedView(*this, moved_by({}, *following), at / "flow_to"));
  }
  return framed;
}

FramedView::FramedView(const Job& job, const v1::View& view, const Field& at)
    : job_(&job), settings_(job.checked_settings(view, at)), objects_(job.objects_), start_(job.start_) {
  if (!view.objects().empty()) {
    job.count_changes(view, at);
    std::vector<scene::Object> objects = *objects_;
    for (int i = 0; i < view.objects_size(); ++i) {
      const Field change_at = at.item("objects", i);
      for (const uint32_t object : job.index_.find(view.objects(i), change_at)) {
        apply_change(objects[object], view.objects(i), &job.assets_, settings_.world, change_at);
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
    if (settings_.anchor) {
      scene::CameraSettings& camera = settings_.camera;
      anchor_from_camera_ = scene::frame_camera(camera, {.poses = 0}).camera.world_from_camera;
      if (!settings_.anchor->node) anchor_from_camera_ = settings_.world.in(anchor_from_camera_);
      camera.eye = camera.target = std::nullopt;
      camera.world_from_camera = start_->world_from_anchor * anchor_from_camera_;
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
  const auto of = [&](const FramedView& view, uint32_t moment) {
    return view.frame_at(job.frame_rate_ ? moment / *job.frame_rate_ : 0,
                         job.turntable_ > 0 ? 360.0 * moment / job.turntable_ : 0,
                         job.variants_.empty() ? "" : job.variants_[step / job.steps_]);
  };
  const uint32_t moment = step % job.steps_;
  PlannedFrame planned = of(*this, moment);
  if (job.wanted_.flow && (flow_to_ || job.frame_rate_ || job.turntable_ > 0)) {
    const PlannedFrame next = flow_to_ ? of(*flow_to_, moment) : of(*this, moment + 1);
    planned.next = {next.request.scene, next.request.camera};
    planned.pose_bytes += next.pose_bytes;
  }
  return planned;
}

PlannedFrame FramedView::frame_at(double elapsed, double degrees, const std::string& variant) const {
  const glm::dmat4 turn = degrees == 0 ? kUnturned : scene::turntable(framing_.pivot, degrees);
  // With bare braces, GCC 12 would destroy the request twice when pose() throws.
  PlannedFrame planned{.request = frame::Request{.camera = framing_.camera,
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

  if ((settings_.camera.file_camera && elapsed != 0) || (settings_.anchor && planned.posed != start_)) {
    scene::CameraSettings moved = settings_.camera;
    if (settings_.anchor) {
      moved.world_from_camera = planned.posed->world_from_anchor * anchor_from_camera_;
    } else {  // A model's camera follows its animation, but does not ride the turntable.
      moved.file_camera = scene::find_camera(*planned.posed, settings_.model_camera);
      moved.file_camera->world_from_camera = glm::inverse(turn) * moved.file_camera->world_from_camera;
    }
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
