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

// In the window's pixels, with y down.
struct Drag {
  double x = 0;
  double y = 0;

  bool moved() const { return x != 0 || y != 0; }
};

// The window's state, and what the user did since it was last taken.
struct Input {
  Size size;
  bool minimised = false;
  bool closed = false;

  bool damaged = false;  // The desktop lost the picture.
  Drag orbit;
  Drag pan;
  double scroll = 0;  // Notches away from the user.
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

  // Returns when there is input, at the deadline, or after wake().
  void wait(Clock::time_point deadline);
  void wake();

  void set_title(const std::string& title);
  void resize(Size size);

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
