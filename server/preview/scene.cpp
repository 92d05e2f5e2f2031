#include "server/preview/scene.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "proto/merge.h"
#include "server/job/keys.h"
#include "server/preview/camera.h"

namespace offstage::server {
namespace {

constexpr double kStepsPerSecond = 30;  // Of a turntable with no frame_rate.

v1::View merged(v1::View base, const v1::View& change) {
  merge(base, change);
  return base;
}

}  // namespace

struct PreviewScene::Loaded {
  Loaded(const v1::RenderJob& spec, JobAssets assets, const gpu::DeviceInfo& info, std::function<bool()> cancelled)
      : job(spec, std::move(assets), std::move(cancelled)),
        objects(spec),
        settings(read_settings(spec)),
        camera(spec.camera()),
        views(spec.views().begin(), spec.views().end()),
        frame_rate(spec.has_frame_rate() ? std::optional(spec.frame_rate()) : std::nullopt),
        turns(spec.turntable() > 0),
        device(info) {
    if (views.empty()) views.emplace_back();
  }

  Job job;
  ObjectIndex objects;
  Settings settings;
  v1::Camera camera;
  std::vector<v1::View> views;
  std::optional<double> frame_rate;
  bool turns;
  const gpu::DeviceInfo& device;
};

PreviewScene::PreviewScene(const v1::RenderJob& spec, JobAssets assets, const gpu::DeviceInfo& device,
                           std::function<bool()> cancelled)
    : loaded_(std::make_shared<const Loaded>(spec, std::move(assets), device, std::move(cancelled))) {
  check_samples(spec, device);
}

const Job& PreviewScene::job() const { return loaded_->job; }
uint32_t PreviewScene::view_count() const { return static_cast<uint32_t>(loaded_->views.size()); }
const v1::View& PreviewScene::own_view() const { return loaded_->views.at(view_index_); }

bool PreviewScene::has_camera_of(const PreviewScene& other) const {
  return loaded_->camera.SerializeAsString() == other.loaded_->camera.SerializeAsString() &&
         own_view().camera().SerializeAsString() == other.own_view().camera().SerializeAsString();
}

void PreviewScene::change(const v1::View& change) {
  v1::View rest = change;
  v1::View of_objects;
  of_objects.mutable_objects()->Swap(rest.mutable_objects());
  const Field root;
  job().check(of_objects, root / "change");
  v1::View changes = merged(changes_, rest);
  v1::View whole = merged(own_view(), changes);
  whole.clear_objects();
  job().check(whole, root / "change");
  check_samples(change, root / "change", loaded_->device);

  changes_ = std::move(changes);
  for (const v1::ObjectChange& object : change.objects()) {
    for (const uint32_t index : loaded_->objects.find(object, root)) {
      v1::ObjectChange& kept = objects_[index];
      merge(kept, object);
      kept.set_index(index);
    }
  }
}

std::shared_ptr<const PreviewClip> PreviewScene::clip(std::optional<bool> stretch) const {
  v1::View view = merged(own_view(), changes_);
  for (const auto& [index, change] : objects_) *view.add_objects() = change;
  return std::make_shared<PreviewClip>(*this, std::move(view), stretch);
}

bool places_camera(const v1::View& change) {
  const v1::Camera& camera = change.camera();
  return !placements(camera).empty() || !camera.target().empty() || camera.has_ortho_height();
}

PreviewClip::PreviewClip(PreviewScene scene, v1::View view, std::optional<bool> stretched)
    : scene_(std::move(scene)),
      view_(std::move(view)),
      key_(view_key(scene_.job().key(), view_)),
      settings_(read_view(scene_.loaded_->settings, view_, Field())) {
  moment = [this](present::Size size, uint32_t step) { return moment_at(size, step); };
  // Intrinsics are in pixels, so they hold at one size alone.
  if (stretched.value_or(settings_.camera.intrinsics.has_value())) stretch = camera_size();
  steps = scene_.job().steps();
  steps_per_second = scene_.loaded_->frame_rate.value_or(kStepsPerSecond);
}

frame::Caller PreviewClip::caller(const GpuAccess& access) const {
  return access.caller(scene_.loaded_, {key_}, scene_.view_index());
}

present::Moment PreviewClip::moment_at(present::Size size, uint32_t step) {
  if (!framed_ || present::Size{view_.camera().width(), view_.camera().height()} != size) {
    framed_.reset();
    view_.mutable_camera()->set_width(size.width);
    view_.mutable_camera()->set_height(size.height);
    framed_ = scene_.job().framed(view_, scene_.view_index());
  }
  PlannedFrame planned = framed_->frame(step);
  return {.request = std::move(planned.request),
          .target = planned.target,
          .clip_near = settings_.camera.clip_near,
          .clip_far = settings_.camera.clip_far,
          .focus = settings_.camera.focus};
}

v1::KeptView PreviewClip::keep(const present::Shown& shown) const {
  v1::KeptView kept;
  *kept.mutable_camera() = job_camera(shown, settings_, scene_.loaded_->turns);
  kept.set_view_index(scene_.view_index());
  kept.set_step(shown.step);
  if (const std::optional<double> rate = scene_.loaded_->frame_rate) {
    kept.set_time(settings_.time.value_or(0) + (shown.step / *rate));
  } else if (settings_.time) {
    kept.set_time(*settings_.time);
  }
  return kept;
}

}  // namespace offstage::server
