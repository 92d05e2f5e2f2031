#include "renderer/present/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "common/error.h"
#include "renderer/present/window_thread.h"

namespace offstage::present {
namespace {

constexpr double kUsualRefreshRate = 60;  // For a display that does not say, such as a virtual one.

std::span<GLFWmonitor*> monitors() {
  int count = 0;
  GLFWmonitor** list = glfwGetMonitors(&count);
  return {list, static_cast<std::size_t>(count)};
}

GLFWmonitor* monitor_at(int x, int y) {
  for (GLFWmonitor* monitor : monitors()) {
    int left = 0;
    int top = 0;
    glfwGetMonitorPos(monitor, &left, &top);
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    if (mode != nullptr && x >= left && x < left + mode->width && y >= top && y < top + mode->height) return monitor;
  }
  return glfwGetPrimaryMonitor();
}

Size to_size(int width, int height) { return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)}; }

Size work_area() {
  int width = 0;
  int height = 0;
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor())
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
  return to_size(width, height);
}

std::optional<Key> meaning(int key, int scancode) {
  switch (key) {
    case GLFW_KEY_SPACE:
      return Key::kPause;
    case GLFW_KEY_F11:
      return Key::kFullscreen;
    case GLFW_KEY_RIGHT:
      return Key::kNextView;
    case GLFW_KEY_LEFT:
      return Key::kPreviousView;
    case GLFW_KEY_ESCAPE:
      return Key::kEscape;
    default:
      break;
  }
  // A letter is the one that the layout types or, where that is not Latin, the one in its place on a US keyboard.
  const char* name = glfwGetKeyName(key, scancode);
  const bool latin = name != nullptr && name[0] > 0 && name[1] == '\0';
  switch (latin ? name[0] - 'a' + GLFW_KEY_A : key) {
    case GLFW_KEY_R:
      return Key::kReframe;
    case GLFW_KEY_F:
      return Key::kFullscreen;
    case GLFW_KEY_S:
      return Key::kSave;
    case GLFW_KEY_P:
      return Key::kPrintView;
    case GLFW_KEY_Q:
      return Key::kQuit;
    default:
      return std::nullopt;
  }
}

Window& owner(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

}  // namespace

Window::Window(const std::string& title, Size size) : thread_(WindowThread::acquire()) {
  thread_->post([&] { open(title, size); }).get();
}

Window::~Window() {
  const auto destroy = [this] {
    thread_->forget(window_);
    glfwDestroyWindow(window_);
  };
  thread_->post(destroy).wait();
}

Size Window::within_screen(Size size) const {
  if (work_area_.empty() || (size.width <= work_area_.width && size.height <= work_area_.height)) return size;
  return fitted(size, {work_area_.width * 9 / 10, work_area_.height * 9 / 10});  // This leaves room for the frame.
}

void Window::open(const std::string& title, Size size) {
  work_area_ = work_area();
  size = within_screen(size);
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "Offstage");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "offstage");
  window_ =
      glfwCreateWindow(static_cast<int>(size.width), static_cast<int>(size.height), title.c_str(), nullptr, nullptr);
  if (window_ == nullptr) throw Error(Reason::kNoDisplay, fmt::format("cannot open a window: {}", glfw_error()));

  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  input_.size = to_size(width, height);
  for (GLFWmonitor* monitor : monitors()) {
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    if (mode != nullptr) refresh_rate_ = std::max<double>(refresh_rate_, mode->refreshRate);
  }
  if (refresh_rate_ == 0) refresh_rate_ = kUsualRefreshRate;
  listen();
}

template <typename Change>
void Window::record(GLFWwindow* window, const Change& change) {
  Window& self = owner(window);
  const std::lock_guard lock(self.mutex_);
  change(self.input_);
  self.pending_ = true;
  self.changed_.notify_all();
}

void Window::listen() {
  glfwSetWindowUserPointer(window_, this);
  const auto close = [](GLFWwindow* window) { record(window, [](Input& input) { input.closed = true; }); };
  glfwSetWindowCloseCallback(window_, close);
  thread_->watch(window_, [this, close] { close(window_); });
  glfwSetWindowRefreshCallback(window_,
                               [](GLFWwindow* window) { record(window, [](Input& input) { input.damaged = true; }); });
  glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* window, int width, int height) {
    record(window, [&](Input& input) { input.size = to_size(width, height); });
  });
  glfwSetWindowIconifyCallback(window_, [](GLFWwindow* window, int minimised) {
    record(window, [&](Input& input) { input.minimised = minimised != 0; });
  });
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double /*x*/, double y) {
    record(window, [&](Input& input) {
      input.scroll += y;
      input.moved_at = Clock::now();
    });
  });
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int scancode, int action, int /*modifiers*/) {
    if (action != GLFW_PRESS) return;
    if (const auto meant = meaning(key, scancode)) record(window, [&](Input& input) { input.keys.push_back(*meant); });
  });
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    const Drag from = std::exchange(owner(window).cursor_, {x, y});
    const auto held = [&](int button) { return glfwGetMouseButton(window, button) == GLFW_PRESS; };
    const bool pans = held(GLFW_MOUSE_BUTTON_RIGHT) || held(GLFW_MOUSE_BUTTON_MIDDLE);
    if (!pans && !held(GLFW_MOUSE_BUTTON_LEFT)) return;
    const bool shift =
        glfwGetKey(window, GLFW_KEY_LEFT_SHIFT) == GLFW_PRESS || glfwGetKey(window, GLFW_KEY_RIGHT_SHIFT) == GLFW_PRESS;
    record(window, [&](Input& input) {
      Drag& drag = pans || shift ? input.pan : input.orbit;
      drag.x += x - from.x;
      drag.y += y - from.y;
      input.moved_at = Clock::now();
    });
  });
  glfwGetCursorPos(window_, &cursor_.x, &cursor_.y);
}

Size Window::size() const {
  const std::lock_guard lock(mutex_);
  return input_.size;
}

Input Window::take_input() {
  const std::lock_guard lock(mutex_);
  pending_ = false;
  return std::exchange(input_, {.size = input_.size, .minimised = input_.minimised, .closed = input_.closed});
}

bool Window::wait(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  return changed_.wait_until(lock, deadline, [&] { return pending_; });
}

void Window::wake() {
  record(window_, [](Input&) {});
}

void Window::set_title(const std::string& title) {
  // Nobody waits for it: on Windows the thread is away for as long as the user drags a frame.
  thread_->post([this, title] { glfwSetWindowTitle(window_, title.c_str()); });
}

void Window::resize(Size size) {
  thread_->post([this, size] {
    windowed_width_ = static_cast<int>(size.width);
    windowed_height_ = static_cast<int>(size.height);
    // In fullscreen this would change the monitor's mode, so it waits for the window's return.
    if (glfwGetWindowMonitor(window_) == nullptr) glfwSetWindowSize(window_, windowed_width_, windowed_height_);
  });
}

void Window::set_fullscreen(bool fullscreen) {
  if (fullscreen == fullscreen_) return;
  const auto change = [&] {
    if (!fullscreen) {
      glfwSetWindowMonitor(window_, nullptr, windowed_x_, windowed_y_, windowed_width_, windowed_height_, 0);
    } else {
      glfwGetWindowPos(window_, &windowed_x_, &windowed_y_);
      glfwGetWindowSize(window_, &windowed_width_, &windowed_height_);
      GLFWmonitor* monitor = monitor_at(windowed_x_ + windowed_width_ / 2, windowed_y_ + windowed_height_ / 2);
      const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
      if (mode != nullptr) glfwSetWindowMonitor(window_, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
    }
    fullscreen_ = glfwGetWindowMonitor(window_) != nullptr;
  };
  thread_->post(change).get();
}

}  // namespace offstage::present
