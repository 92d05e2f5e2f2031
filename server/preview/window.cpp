#include "server/preview/window.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/cancellation.h"
#include "proto/utf8.h"
#include "server/run/frame_message.h"

namespace offstage::server {
namespace {

using present::Clock;
using present::Key;
using Request = v1::PreviewRequest;

constexpr std::size_t kMaxNotices = 100;
constexpr std::size_t kMaxNoticeBytes = 2000;

present::Rotation rotation_of(const v1::PreviewSettings& settings) {
  return static_cast<present::Rotation>(settings.rotation() / 90);
}

std::string title_of(const v1::PreviewSettings& settings, const PreviewScene& scene) {
  if (scene.view_count() == 1) return settings.title();
  return fmt::format("{}{}view {}{}{}", settings.title(), settings.title().empty() ? "" : ", ", scene.view_index(),
                     scene.view_name().empty() ? "" : " ", scene.view_name());
}

v1::PreviewResponse loaded_response(const PreviewScene& scene, const gpu::DeviceInfo& device,
                                    std::vector<std::string> notices) {
  v1::PreviewResponse response;
  v1::PreviewLoaded& loaded = *response.mutable_loaded();
  *loaded.mutable_adapter() = describe_adapter(device, device.adapter_index);
  loaded.set_view_count(scene.view_count());
  loaded.set_frames_per_view(scene.job().steps());
  notices.insert(notices.end(), scene.job().warnings().begin(), scene.job().warnings().end());
  if (notices.size() > kMaxNotices) {
    notices[kMaxNotices] = fmt::format("and {} more warnings", notices.size() - kMaxNotices);
    notices.resize(kMaxNotices + 1);
  }
  for (const std::string& notice : notices) loaded.add_notices(valid_utf8(notice, kMaxNoticeBytes));
  return response;
}

v1::PreviewReport report_of(const present::Viewer& viewer) {
  const present::ViewerStatus& status = viewer.status();
  v1::PreviewReport report;
  report.set_frames_presented(status.frames_presented);
  report.set_frames_in_flight(status.frames_in_flight);
  report.set_peak_frames_in_flight(status.peak_frames_in_flight);
  report.set_frames_per_second(status.frames_per_second);
  report.set_serial(status.serial);
  report.set_latency_ms(status.latency_ms);

  const v1::KeptView view = PreviewClip::of(status.shown).keep(status.shown);
  *report.mutable_camera() = view.camera();
  report.set_camera_moved(status.shown.camera_moved);
  report.set_view_index(view.view_index());
  report.set_step(view.step());
  if (view.has_time()) report.set_time(view.time());

  report.set_window_width(status.window.width);
  report.set_window_height(status.window.height);
  report.set_fullscreen(status.fullscreen);
  report.set_paused(status.paused);
  report.set_tearing(viewer.tearing());
  report.set_samples(status.shown.paths);
  return report;
}

}  // namespace

void check_request(const Request& request, uint32_t view_count) {
  const Field root;
  (root / "action").choice(request.action(), Request::Action_MAX);
  const Field at = root / "settings";
  const v1::PreviewSettings& settings = request.settings();
  (at / "title").text(settings.title());
  if (settings.has_width() != settings.has_height()) at.fail("has only one of width and height, but needs both");
  if (settings.has_width()) {
    (at / "width").number(static_cast<double>(settings.width()), {.min = 1, .max = frame::kMaxSize});
    (at / "height").number(static_cast<double>(settings.height()), {.min = 1, .max = frame::kMaxSize});
  }
  if (settings.rotation() % 90 != 0 || settings.rotation() > 270) {
    (at / "rotation").fail(fmt::format("is {}, but must be 0, 90, 180 or 270", settings.rotation()));
  }
  if (settings.view_index() >= view_count) {
    (at / "view_index")
        .fail(fmt::format("is {}, but the job's last view is {}", settings.view_index(), view_count - 1));
  }
  if (settings.has_seconds()) (at / "seconds").number(settings.seconds(), kNotNegative);
  (at / "swap_effect").choice(settings.swap_effect(), v1::PreviewSettings::SwapEffect_MAX);
}

void PreviewWindow::load(PreviewScene scene, uint64_t serial, std::span<const ArrivedRequest> requests) {
  Lock lock(mutex_);
  if (scene_) {
    if (scene_->view_index() < scene.view_count()) scene.select_view(scene_->view_index());
    changes_.reframe = changes_.reframe || !scene.has_camera_of(*scene_);
  }
  scene_ = std::move(scene);
  changes_.scene = true;
  changes_.job_serial = serial;
  for (const ArrivedRequest& arrived : requests) apply(arrived, lock);
  wait_for_frame(lock);
}

void PreviewWindow::apply(const ArrivedRequest& arrived) {
  Lock lock(mutex_);
  apply(arrived, lock);
}

void PreviewWindow::apply(const ArrivedRequest& arrived, Lock& lock) {
  const Request& request = arrived.request;
  // A request that is refused has been taken account of too, so that nobody waits for it.
  serial_ = std::max(serial_, request.serial());
  changes_.asked = arrived.when;
  wake();
  try {
    if (!scene_) throw Error(Reason::kInvalidJob, "the stream's first request must have a job");
    check_request(request, scene_->view_count());
    if (request.has_change()) scene_->change(request.change());
  } catch (const Error& error) {
    refuse(error, request.serial(), lock);
    return;
  }

  const v1::PreviewSettings& settings = request.settings();
  settings_.MergeFrom(settings);
  changes_.settings.MergeFrom(settings);
  const bool other_view = settings.has_view_index() && settings.view_index() != scene_->view_index();
  if (other_view) scene_->select_view(settings.view_index());
  changes_.scene = changes_.scene || other_view || request.has_change() || settings.has_stretch();
  changes_.reframe =
      changes_.reframe || other_view || places_camera(request.change()) || request.action() == Request::REFRAME;
  if (request.action() == Request::ACTION_UNSPECIFIED || request.action() == Request::REFRAME) return;
  changes_.action = request.action();
  wait_for_frame(lock);
}

void PreviewWindow::refuse(const Error& error, uint64_t serial) { refuse(error, serial, Lock(mutex_)); }

void PreviewWindow::refuse(const Error& error, uint64_t serial, const Lock& /*lock*/) {
  if (closed_) return;
  if (started_) {
    outbox_.send_problem(error, serial);
    return;
  }
  failure_ = std::make_exception_ptr(error);
  closed_ = true;
  wake();
}

void PreviewWindow::close() {
  const Lock lock(mutex_);
  closed_ = true;
  wake();
}

bool PreviewWindow::closed() const {
  const Lock lock(mutex_);
  return closed_;
}

void PreviewWindow::wake() {
  changed_.notify_all();
  if (viewer_ != nullptr) viewer_->wake();
}

void PreviewWindow::wait_for_frame(Lock& lock) {
  wake();
  changed_.wait(lock, [this, next = frames_begun_ + 1] { return closed_ || frames_ended_ >= next; });
}

void PreviewWindow::run(frame::Renderer& renderer) {
  if (wait_for_scene()) {
    present::Viewer viewer(renderer, viewer_options());
    const auto publish = [this](present::Viewer* open) {
      const Lock lock(mutex_);
      viewer_ = open;
    };
    publish(&viewer);
    const std::unique_ptr<present::Viewer, std::function<void(present::Viewer*)>> withdraw(
        &viewer, [&](present::Viewer*) { publish(nullptr); });
    show(renderer, viewer);
  }
  const Lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

bool PreviewWindow::wait_for_scene() {
  Lock lock(mutex_);
  while (!scene_ && !closed_ && !cancelled_()) changed_.wait_for(lock, kCancellationCheck);
  return scene_ && !closed_;
}

present::ViewerOptions PreviewWindow::viewer_options() const {
  const Lock lock(mutex_);
  present::ViewerOptions options{.title = title_of(settings_, *scene_),
                                 .size = {settings_.width(), settings_.height()},
                                 .present = {.tearing = settings_.tearing()}};
  options.caller_for = [this](const present::Clip& clip) {
    return static_cast<const PreviewClip&>(clip).caller(access_);
  };
  if (options.size.empty()) {
    options.size = present::rotated(scene_->clip(settings_.stretch())->camera_size(), rotation_of(settings_));
  }
  if (settings_.has_buffers()) options.present.buffers = settings_.buffers();
  if (settings_.has_frames_in_flight()) options.present.frames_in_flight = settings_.frames_in_flight();
  if (settings_.swap_effect() == v1::PreviewSettings::FLIP_SEQUENTIAL) {
    options.present.effect = present::SwapEffect::kFlipSequential;
  }
  return options;
}

void PreviewWindow::show(frame::Renderer& renderer, present::Viewer& viewer) {
  std::optional<Clock::time_point> first_picture;
  const auto expired = [&] {
    const Lock lock(mutex_);
    return first_picture && settings_.has_seconds() &&
           std::chrono::duration<double>(Clock::now() - *first_picture).count() >= settings_.seconds();
  };
  while (!closed() && !cancelled_()) {
    viewer.wait();
    const Changes changes = take_changes(viewer);
    const present::Viewer::Events events = viewer.update(expired);
    answer(renderer, viewer, changes, events);
    if (events.presented && !first_picture) first_picture = Clock::now();

    const bool over = expired() || events.closed || changes.action == Request::CLOSE;
    const Lock lock(mutex_);
    closed_ = closed_ || over;
    ++frames_ended_;
    changed_.notify_all();
  }
}

PreviewWindow::Changes PreviewWindow::take_changes(present::Viewer& viewer) {
  Lock lock(mutex_);
  ++frames_begun_;
  Changes changes = std::exchange(changes_, {});
  taken_serial_ = serial_;
  if (!changes.scene && !changes.asked) return changes;
  const v1::PreviewSettings all = settings_;
  const std::shared_ptr<const PreviewClip> clip =
      changes.scene ? scene_->clip(all.has_stretch() ? std::optional(all.stretch()) : std::nullopt) : nullptr;
  viewer.set_title(title_of(all, *scene_));
  const bool first = !started_;
  lock.unlock();

  const v1::PreviewSettings& settings = changes.settings;
  if (clip) {
    // The window follows a picture that changes its size, unless the client chose a size of its own.
    const bool resized = std::exchange(camera_size_, clip->camera_size()) != clip->camera_size();
    if (resized && !first && !all.has_width()) viewer.resize(present::rotated(camera_size_, rotation_of(all)));
    viewer.play(clip);
  }
  if (changes.reframe) viewer.reframe();
  if (settings.has_width() && !first) viewer.resize({settings.width(), settings.height()});
  if (settings.has_fullscreen()) viewer.set_fullscreen(settings.fullscreen());
  if (settings.has_rotation()) viewer.set_rotation(rotation_of(settings));
  if (settings.has_paused()) viewer.set_paused(settings.paused());
  if (changes.asked) viewer.mark(taken_serial_, *changes.asked);
  return changes;
}

void PreviewWindow::answer(frame::Renderer& renderer, present::Viewer& viewer, const Changes& changes,
                           const present::Viewer::Events& events) {
  if (events.problem) {
    outbox_.send_problem(*events.problem, changes.job_serial.value_or(taken_serial_));
    // Later changes must not build on what could not be drawn.
    const Lock lock(mutex_);
    if (!changes_.scene) scene_ = PreviewClip::of(viewer.shown()).scene();
  } else if (changes.job_serial) {
    const Lock lock(mutex_);
    const bool first = !std::exchange(started_, true);
    outbox_.send(loaded_response(*scene_, renderer.info(), first ? viewer.notices() : std::vector<std::string>()));
  }
  if (events.presented) outbox_.send_report(report_of(viewer));

  if (changes.action) act(*changes.action, renderer, viewer);
  for (const Key key : events.keys) {
    if (key == Key::kSave) act(Request::SAVE_PICTURE, renderer, viewer);
    if (key == Key::kPrintView) act(Request::KEEP_VIEW, renderer, viewer);
    if (key == Key::kNextView || key == Key::kPreviousView) step_view(key == Key::kNextView);
  }
}

void PreviewWindow::act(Request::Action action, frame::Renderer& renderer, const present::Viewer& viewer) {
  try {
    const present::Shown shown = viewer.current();
    if (!shown.clip) return;  // The window was closed before its first frame.
    if (action == Request::SAVE_PICTURE) {
      outbox_.send_picture(renderer, shown.moment.request, PreviewClip::of(shown).caller(access_), taken_serial_);
    }
    if (action == Request::KEEP_VIEW) {
      v1::PreviewResponse response;
      *response.mutable_kept_view() = PreviewClip::of(shown).keep(shown);
      outbox_.send(std::move(response));
    }
  } catch (const Error& error) {
    outbox_.send_problem(error, taken_serial_);
  }
}

void PreviewWindow::step_view(bool forwards) {
  const Lock lock(mutex_);
  const uint32_t count = scene_->view_count();
  if (count == 1) return;
  scene_->select_view((scene_->view_index() + (forwards ? 1 : count - 1)) % count);
  changes_.scene = true;
  changes_.reframe = true;
  wake();
}

}  // namespace offstage::server
