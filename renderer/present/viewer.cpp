#include "renderer/present/viewer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "renderer/present/presenter.h"
#include "renderer/scene/framing.h"

namespace offstage::present {
namespace {

constexpr std::chrono::milliseconds kLongestWait{100};
constexpr std::chrono::milliseconds kTitleInterval{500};
constexpr std::chrono::milliseconds kRest{150};
constexpr uint32_t kGrowth = 4;  // Of the paths, from one picture to the next.

std::string window_title(const std::string& name, const std::string& rate, const frame::Renderer& renderer) {
  return fmt::format("Offstage{}{} | {} | {}", name.empty() ? "" : ": ", name, rate, renderer.info().adapter().name);
}

}  // namespace

Viewer::Viewer(frame::Renderer& renderer, const ViewerOptions& options)
    : renderer_(renderer),
      window_(window_title(options.title, "loading", renderer), options.size),
      name_(options.title) {
  const auto create = [this](gpu::Device& device, const SwapChainDesc& desc) {
    return create_swap_chain(device, window_, desc);
  };
  presented_size_ = window_.size().empty() ? options.size : window_.size();
  caller_for_ = options.caller_for;
  presenter_ = std::make_unique<Presenter>(renderer.device(), create, presented_size_, options.present);
}

Viewer::~Viewer() = default;

bool Viewer::tearing() const { return presenter_->tearing(); }
const std::vector<std::string>& Viewer::notices() const { return presenter_->notices(); }

void Viewer::play(std::shared_ptr<const Clip> clip) {
  clip_ = std::move(clip);
  playback_.set_clip(clip_->steps, clip_->steps_per_second, Clock::now());
  redraw_ = true;
}

void Viewer::reframe() {
  redraw_ = redraw_ || orbit_.has_value();
  orbit_.reset();
}

void Viewer::set_title(const std::string& title) {
  name_ = title;
  next_title_ = {};
}

void Viewer::set_rotation(Rotation rotation) {
  rotation_ = rotation;
  repaint_ = true;
}

void Viewer::set_paused(bool paused) {
  if (paused) {
    playback_.pause(shown_.step);
  } else {
    playback_.resume(Clock::now());
  }
  repaint_ = true;  // So that the status says so.
}

void Viewer::set_fullscreen(bool fullscreen) {
  presenter_->set_fullscreen(fullscreen);
  repaint_ = true;
}

void Viewer::resize(Size size) { presenter_->resize_target(window_.within_screen(size)); }

void Viewer::mark(uint64_t serial, Clock::time_point when) {
  serial_ = serial;
  asked_ = when;
  repaint_ = true;
}

void Viewer::wait() {
  const Clock::time_point now = Clock::now();
  const bool due = !hidden_ && clip_ && (repaint_ || needs_drawing(window_.size(), now) || can_refine(now));
  if (!due && !window_.wait(now)) {
    if (!in_flight_.empty()) return presenter_->finish_one();
    window_.wait(hidden_ ? now + kLongestWait : playback_.next_change(now, now + kLongestWait));
  }
  presenter_->wait_for_slot();
}

Viewer::Events Viewer::update(const std::function<bool()>& impatient) {
  const Input input = window_.take_input();
  Events events{.closed = input.closed, .presented = collect()};
  for (const Key key : input.keys) press(key, events);
  if (events.closed) return events;
  steer(input);

  // A flip chain never reports that it is hidden, so this comes from the window.
  const bool was_hidden = std::exchange(hidden_, input.minimised || input.size.empty());
  repaint_ = repaint_ || input.damaged || was_hidden || input.size != presented_size_;
  if (!hidden_ && clip_) {
    try {
      if (const Clock::time_point now = Clock::now(); needs_drawing(input.size, now)) {
        draw(input.size, now);
      } else if (!repaint_ && input.keys.empty() && can_refine(now)) {
        refine(impatient);
      }
    } catch (const Error& error) {
      recover(error, events);
    }
    if (repaint_) present(input.size);
  }
  refresh_title();
  return events;
}

void Viewer::press(Key key, Events& events) {
  switch (key) {
    case Key::kReframe:
      return reframe();
    case Key::kPause:
      return set_paused(!playback_.paused());
    case Key::kFullscreen:
      return set_fullscreen(!presenter_->fullscreen());
    case Key::kEscape:
      if (presenter_->fullscreen()) return set_fullscreen(false);
      [[fallthrough]];
    case Key::kQuit:
      events.closed = true;
      return;
    default:
      events.keys.push_back(key);
  }
}

void Viewer::steer(const Input& input) {
  if (!shown_.clip || input.size.empty() || !(input.orbit.moved() || input.pan.moved() || input.scroll != 0)) return;
  const frame::Request& request = shown_.moment.request;
  const Size turned = rotated({request.camera.width, request.camera.height}, rotation_);
  const auto in_picture = [&](Drag drag) {
    drag = unrotated(drag, rotation_);
    return glm::dvec2(drag.x, drag.y) * (static_cast<double>(turned.height) / fitted(turned, input.size).height);
  };
  const scene::Bounds& bounds = request.scene->bounds;
  // The picture may be a frame behind the user's orbit, and the lens may have changed under it.
  const Orbit on_show = orbit_of(request.camera, shown_.moment.target);
  Orbit from = orbit_.value_or(on_show);
  if (from.ortho_height.has_value() != on_show.ortho_height.has_value()) from.ortho_height = on_show.ortho_height;
  orbit_ = moved(from, {.turn = in_picture(input.orbit), .pan = in_picture(input.pan), .zoom = input.scroll},
                 request.camera, scene::scale_of(bounds));
  asked_ = input.moved_at;
  redraw_ = true;
}

Size Viewer::picture_size(Size window) const { return clip_->stretch.value_or(rotated(window, rotation_)); }

bool Viewer::needs_drawing(Size window, Clock::time_point now) const {
  return redraw_ || picture_size(window) != tried_size_ || playback_.step(now) != shown_.step;
}

Shown Viewer::compose(Size size, uint32_t step) const {
  Shown next{.clip = clip_, .moment = clip_->moment(size, step), .step = step, .camera_moved = orbit_.has_value()};
  if (orbit_) {
    frame::Request& request = next.moment.request;
    request.camera = placed(request.camera, *orbit_);
    request.camera.fitted = false;
    if (!next.moment.focus && orbit_->distance > 0) request.camera.focus = orbit_->distance;
    scene::fit_clip_planes(request.camera, request.scene->bounds, next.moment.clip_near, next.moment.clip_far);
    next.moment.target = orbit_->target;
  }
  return next;
}

Shown Viewer::current() const {
  return hidden_ && redraw_ ? compose(picture_size(presented_size_), playback_.step(Clock::now())) : shown_;
}

void Viewer::draw(Size window, Clock::time_point now) {
  redraw_ = false;
  repaint_ = true;
  tried_size_ = picture_size(window);
  Shown next = compose(tried_size_, playback_.step(now));
  frame::Request quick = next.moment.request;
  quick.look.quality = frame::Quality::kStandard;
  next_paths_ = 0;
  draw_request(quick, caller_for_(*next.clip));
  shown_ = std::move(next);
  drawn_at_ = Clock::now();
  const frame::Look& look = shown_.moment.request.look;
  if (look.quality == frame::Quality::kHigh) next_paths_ = std::min(look.paths, 2U);
}

void Viewer::draw_request(const frame::Request& request, const frame::Caller& caller) {
  presenter_->draw(tried_size_, [&](gpu::Texture& target, gpu::SyncPoint free) {
    return renderer_.draw(request, target, free, caller);
  });
}

// The last picture must be on show first, or it would wait behind this one.
bool Viewer::can_refine(Clock::time_point now) const {
  return next_paths_ > 0 && in_flight_.empty() && now - drawn_at_ >= kRest && (clip_->steps == 1 || playback_.paused());
}

// Each picture starts afresh, so the last is exactly the one that a file gets.
void Viewer::refine(const std::function<bool()>& impatient) {
  frame::Request request = shown_.moment.request;
  const uint32_t all = std::exchange(request.look.paths, next_paths_);
  frame::Caller caller = caller_for_(*shown_.clip);
  caller.cancelled = [&, cancelled = caller.cancelled] {
    return window_.wait({}) || impatient() || (cancelled && cancelled());
  };
  try {
    draw_request(request, caller);
  } catch (const Error& error) {
    if (error.reason() == Reason::kCancelled) return;
    next_paths_ = 0;
    throw;
  }
  shown_.paths = next_paths_;
  next_paths_ = next_paths_ < all ? std::min(kGrowth * next_paths_, all) : 0;
  repaint_ = true;
}

void Viewer::recover(const Error& error, Events& events) {
  const Reason reason = error.reason();
  if (!shown_.clip || reason == Reason::kDeviceLost || reason == Reason::kRuleViolation) throw error;
  events.problem = error;
  // A clip that drew before would fail again at every step.
  if (clip_ == shown_.clip) return playback_.pause(shown_.step);
  play(shown_.clip);
}

void Viewer::present(Size window) {
  presenter_->present(window, rotation_);
  presented_size_ = window;
  repaint_ = false;
  in_flight_.push_back({.status = {.shown = shown_,
                                   .serial = serial_,
                                   .window = window,
                                   .fullscreen = presenter_->fullscreen(),
                                   .paused = playback_.paused()},
                        .asked = std::exchange(asked_, std::nullopt)});
}

bool Viewer::collect() {
  presenter_->poll();
  if (in_flight_.size() <= presenter_->frames_in_flight()) return false;
  const Clock::time_point now = Clock::now();
  double latency_ms = status_.latency_ms;
  for (; in_flight_.size() > presenter_->frames_in_flight(); in_flight_.pop_front()) {
    InFlight& frame = in_flight_.front();
    if (frame.asked) latency_ms = std::chrono::duration<double, std::milli>(now - *frame.asked).count();
    status_ = std::move(frame.status);
    meter_.count(now);
  }
  status_.frames_presented = presenter_->frames_presented();
  status_.frames_in_flight = presenter_->frames_in_flight();
  status_.peak_frames_in_flight = presenter_->peak_frames_in_flight();
  status_.frames_per_second = meter_.rate();
  status_.latency_ms = latency_ms;
  return true;
}

void Viewer::refresh_title() {
  const Clock::time_point now = Clock::now();
  if (now < next_title_) return;
  next_title_ = now + kTitleInterval;
  const double rate = meter_.idle(now) && in_flight_.empty() ? 0 : meter_.rate();
  std::string text = fmt::format("{:.{}f} fps", rate, rate > 0 && rate < 10 ? 1 : 0);
  if (playback_.paused()) text += ", paused";
  if (shown_.paths > 0) text += fmt::format(", {} of {} samples", shown_.paths, shown_.moment.request.look.paths);
  const std::string title = window_title(name_, text, renderer_);
  if (std::exchange(title_, title) != title) window_.set_title(title);
}

}  // namespace offstage::present
