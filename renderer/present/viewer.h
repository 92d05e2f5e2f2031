// A scene in a window, with the mouse and keys that look around it. It draws only when something has changed.
// A scene at high quality is drawn at standard while it moves, and with more and more paths while it rests.
//
//   while (true) { viewer.wait(); /* make any changes */ if (viewer.update().closed) break; }
//
// One thread runs that loop. It includes no Direct3D header.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/error.h"
#include "renderer/frame/renderer.h"
#include "renderer/present/options.h"
#include "renderer/present/orbit.h"
#include "renderer/present/pacing.h"
#include "renderer/present/window.h"

namespace offstage::present {

class Presenter;

// One step of a clip, as it would be rendered to a file.
struct Moment {
  frame::Request request;
  glm::dvec3 target{0};             // What its camera looks at.
  std::optional<double> clip_near;  // Planes that hold wherever the user goes.
  std::optional<double> clip_far;
  std::optional<double> focus;  // Likewise. By default it follows the target.
};

// What a window shows: a still, or a loop.
struct Clip {
  std::function<Moment(Size size, uint32_t step)> moment;  // Called by update().
  std::optional<Size> stretch;  // Drawn at this size and scaled to the window. Otherwise at the window's.
  uint32_t steps = 1;
  double steps_per_second = 30;
};

struct ViewerOptions {
  std::string title;
  Size size{1024, 1024};
  PresentOptions present;
  // Whom a clip's frames are drawn for. It may throw, to refuse them.
  std::function<frame::Caller(const Clip&)> caller_for = [](const Clip&) { return frame::Caller(); };
};

// A frame that was drawn.
struct Shown {
  std::shared_ptr<const Clip> clip;
  Moment moment;  // With the user's camera and target.
  uint32_t step = 0;
  bool camera_moved = false;
  uint32_t paths = 0;  // Through each pixel, so far. 0 at standard quality.
};

// As of the last frame that the present queue finished.
struct ViewerStatus {
  Shown shown;
  uint64_t serial = 0;
  Size window;
  bool fullscreen = false;
  bool paused = false;
  uint64_t frames_presented = 0;
  uint32_t frames_in_flight = 0;
  uint32_t peak_frames_in_flight = 0;
  double frames_per_second = 0;
  double latency_ms = 0;
};

class Viewer {
 public:
  Viewer(frame::Renderer& renderer, const ViewerOptions& options);
  ~Viewer();
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  bool tearing() const;
  const std::vector<std::string>& notices() const;

  // Returns when there is work and a frame may start, or within a tenth of a second.
  void wait();
  void wake() { window_.wake(); }  // From any thread.

  struct Events {
    bool closed = false;
    bool presented = false;  // status() has changed.
    std::vector<Key> keys;   // Those that are the caller's business.
    // The clip could not be drawn, so the viewer went back to the last that could. With none, this is thrown.
    std::optional<Error> problem;
  };
  // Refining a picture stops early at any input, at wake(), and once `impatient` is true.
  Events update(const std::function<bool()>& impatient = [] { return false; });

  void play(std::shared_ptr<const Clip> clip);
  void reframe();  // Back to the clip's own camera.
  void set_title(const std::string& title);
  void set_rotation(Rotation rotation);
  void set_paused(bool paused);
  void set_fullscreen(bool fullscreen);
  void resize(Size size);  // Or smaller, to fit the screen.

  // The changes just made were asked for at `when`. The status of the next frame has their serial and latency.
  void mark(uint64_t serial, Clock::time_point when);

  const Shown& shown() const { return shown_; }  // The newest. It has no clip before the first.
  Shown current() const;                         // The same or, while the window is minimised, what it would be.
  const ViewerStatus& status() const { return status_; }
  Window& window() { return window_; }

 private:
  struct InFlight {
    ViewerStatus status;
    std::optional<Clock::time_point> asked;
  };

  void press(Key key, Events& events);
  void steer(const Input& input);
  Size picture_size(Size window) const;
  bool needs_drawing(Size window, Clock::time_point now) const;
  Shown compose(Size size, uint32_t step) const;
  void draw(Size window, Clock::time_point now);
  bool can_refine(Clock::time_point now) const;
  void refine(const std::function<bool()>& impatient);
  void draw_request(const frame::Request& request, const frame::Caller& caller);
  void recover(const Error& error, Events& events);
  void present(Size window);
  bool collect();
  void refresh_title();

  frame::Renderer& renderer_;
  Window window_;
  std::function<frame::Caller(const Clip&)> caller_for_;
  std::unique_ptr<Presenter> presenter_;

  std::shared_ptr<const Clip> clip_;
  Playback playback_;
  std::optional<Orbit> orbit_;  // The user's.
  Rotation rotation_ = Rotation::k0;
  uint64_t serial_ = 0;
  std::optional<Clock::time_point> asked_;
  bool redraw_ = false;
  bool repaint_ = false;  // The same picture again will do.
  bool hidden_ = false;

  Shown shown_;
  Size tried_size_;  // Of the last picture that was drawn, or could not be.
  Size presented_size_;
  Clock::time_point drawn_at_;
  uint32_t next_paths_ = 0;  // For a better picture of the same moment. 0 if there is none.
  std::deque<InFlight> in_flight_;
  ViewerStatus status_;
  RateMeter meter_;

  std::string name_;
  std::string title_;
  Clock::time_point next_title_;
};

}  // namespace offstage::present
