#include "server/preview/scene.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "server/preview/camera.h"

namespace offstage::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr double kStepsPerSecond = 30;  // Of a turntable with no frame_rate.

// Protobuf's own merge would lengthen a vector, and mix two transforms or two sets of intrinsics.
void clear_replaced(Message& base, const Message& change) {
  const google::protobuf::Reflection& fields = *change.GetReflection();
  std::vector<const FieldDescriptor*> given;
  fields.ListFields(change, &given);
  for (const FieldDescriptor* field : given) {
    const auto* type = field->message_type();
    if (field->is_repeated() || type == v1::Transform::descriptor() || type == v1::Intrinsics::descriptor()) {
      fields.ClearField(&base, field);
    } else if (type != nullptr) {
      clear_replaced(*fields.MutableMessage(&base, field), fields.GetMessage(change, field));
    }
  }
}

void merge(Message& base, const Message& change) {
  clear_replaced(base, change);
  base.MergeFrom(change);
}

bool has_placement(const v1::Camera& camera) {
  return camera.has_orbit() || !camera.eye().empty() || !camera.world_from_camera().empty() ||
         !camera.from_model().empty();
}

// `change` has no objects.
v1::View merged(v1::View base, const v1::View& change) {
  if (has_placement(change.camera())) {
    v1::Camera& camera = *base.mutable_camera();
    if (!change.camera().has_orbit()) camera.clear_orbit();
    camera.clear_eye();
    camera.clear_world_from_camera();
    camera.clear_from_model();
  }
  merge(base, change);
  return base;
}

void check_samples(const v1::Look& look, const Field& at, const gpu::DeviceInfo& device) {
  if (!look.has_msaa() || std::ranges::count(device.sample_counts, look.msaa()) > 0) return;
  (at / "look.msaa")
      .fail(fmt::format("is {}, but {} supports only {} samples", look.msaa(), device.adapter().name,
                        fmt::join(device.sample_counts, ", ")),
            Reason::kUnsupportedByAdapter);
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
  const Field root;
  check_samples(spec.look(), root, device);
  for (int i = 0; i < spec.views_size(); ++i) check_samples(spec.views(i).look(), root.item("views", i), device);
}

const Job& PreviewScene::job() const { return loaded_->job; }
uint32_t PreviewScene::view_count() const { return static_cast<uint32_t>(loaded_->views.size()); }
const v1::View& PreviewScene::own_view() const { return loaded_->views.at(view_index_); }

bool PreviewScene::has_camera_of(const PreviewScene& other) const {
  return loaded_->camera.SerializeAsString() == other.loaded_->camera.SerializeAsString() &&
         own_view().camera().SerializeAsString() == other.own_view().camera().SerializeAsString();
}

void PreviewScene::check(const v1::View& view) const {
  try {
    job().check(view, 0);
  } catch (const Error& error) {
    // A job knows a change only as one of its views.
    constexpr std::string_view kView = "views[0]";
    const std::string_view message = error.what();
    if (!message.starts_with(kView)) throw;
    throw Error(error.reason(), fmt::format("change{}", message.substr(kView.size())));
  }
}

void PreviewScene::change(const v1::View& change) {
  v1::View rest = change;
  v1::View of_objects;
  of_objects.mutable_objects()->Swap(rest.mutable_objects());
  check(of_objects);
  v1::View changes = merged(changes_, rest);
  v1::View whole = merged(own_view(), changes);
  whole.clear_objects();
  check(whole);
  const Field root;
  check_samples(change.look(), root / "change", loaded_->device);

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
  return has_placement(camera) || !camera.target().empty() || camera.has_ortho_height();
}

PreviewClip::PreviewClip(PreviewScene scene, v1::View view, std::optional<bool> stretched)
    : scene_(std::move(scene)), view_(std::move(view)), settings_(read_view(scene_.loaded_->settings, view_, Field())) {
  moment = [this](present::Size size, uint32_t step) { return moment_at(size, step); };
  // Intrinsics are in pixels, so they hold at one size alone.
  if (stretched.value_or(settings_.camera.intrinsics.has_value())) stretch = camera_size();
  steps = scene_.job().frames_per_view();
  steps_per_second = scene_.loaded_->frame_rate.value_or(kStepsPerSecond);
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
          .clip_far = settings_.camera.clip_far};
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
