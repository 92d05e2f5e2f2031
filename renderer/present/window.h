// A window on the desktop. One thread owns them all and never waits for another, so any other thread may use one.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "renderer/present/geometry.h"

struct GLFWwindow;

namespace offstage::present {

class WindowThread;

enum class Key : uint8_t { kReframe, kPause, kFullscreen, kSave, kPrintView, kNextView, kPreviousView, kEscape, kQuit };

// The window's state, and what the user did since it was last taken.
struct Input {
  Size size;
  bool minimised = false;
  bool closed = false;

  bool damaged = false;  // The desktop lost the picture.
  Drag orbit;
  Drag pan;
  double scroll = 0;                               // Notches away from the user.
  std::chrono::steady_clock::time_point moved_at;  // The last of those three.
  std::vector<Key> keys;
};

class Window {
 public:
  using Clock = std::chrono::steady_clock;

  // It opens smaller if the screen is. Throws kNoDisplay, with the cause, if there is no desktop.
  Window(const std::string& title, Size size);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  Size size() const;
  Input take_input();

  // True as soon as there is input, or after wake(); false at the deadline.
  bool wait(Clock::time_point deadline);
  void wake();

  void set_title(const std::string& title);
  void resize(Size size);

  // The size itself or, if the screen is too small for it, a smaller one of its shape.
  Size within_screen(Size size) const;

  // A borderless window over the monitor that it is on, in that monitor's own mode.
  void set_fullscreen(bool fullscreen);
  bool fullscreen() const { return fullscreen_; }

  double refresh_rate() const { return refresh_rate_; }  // Of the fastest monitor, in hertz.
  GLFWwindow* glfw() const { return window_; }

 private:
  void open(const std::string& title, Size size);
  void listen();
  template <typename Change>
  static void record(GLFWwindow* window, const Change& change);

  std::shared_ptr<WindowThread> thread_;
  GLFWwindow* window_ = nullptr;
  Size work_area_;  // Empty if it is not known.
  double refresh_rate_ = 0;
  bool fullscreen_ = false;

  // The window thread's own.
  Drag cursor_;
  int windowed_x_ = 0;
  int windowed_y_ = 0;
  int windowed_width_ = 0;
  int windowed_height_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  bool pending_ = false;
  Input input_;
};

}  // namespace offstage::present
