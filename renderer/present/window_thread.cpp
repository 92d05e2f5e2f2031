#include "renderer/present/window_thread.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "common/error.h"
#include "renderer/present/desktop.h"

namespace offstage::present {
namespace {

// A Vulkan driver shares the connection, and may take events off it without waking this thread.
constexpr double kLongestSleep = 0.1;

}  // namespace

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "GLFW gave no reason";
}

std::shared_ptr<WindowThread> WindowThread::acquire() {
  // Counted under a lock, so that one thread has ended before the next begins.
  static std::mutex mutex;
  static WindowThread* shared = nullptr;
  static std::size_t users = 0;
  const std::lock_guard lock(mutex);
  if (users == 0) shared = new WindowThread;
  ++users;
  return {shared, [](WindowThread* thread) {
            const std::lock_guard release_lock(mutex);
            if (--users == 0) delete thread;
          }};
}

WindowThread::WindowThread() {
  std::promise<void> outcome;
  std::future<void> connected = outcome.get_future();
  thread_ = std::thread([this, outcome = std::move(outcome)]() mutable {
    if (connect_desktop()) {
      outcome.set_value();
      run();
    } else {
      outcome.set_exception(std::make_exception_ptr(
          Error(Reason::kNoDisplay,
                fmt::format("the server has no display for a window ({}); start it on a desktop, or render to a file",
                            glfw_error()))));
    }
  });
  try {
    connected.get();
  } catch (const Error&) {
    thread_.join();
    throw;
  }
}

WindowThread::~WindowThread() {
  post([this] { stopping_ = true; });
  thread_.join();
}

std::future<void> WindowThread::post(std::function<void()> task) {
  // The lock also keeps GLFW from ending before it is woken.
  const std::lock_guard lock(mutex_);
  std::future<void> done = tasks_.emplace_back(std::move(task)).get_future();
  glfwPostEmptyEvent();
  return done;
}

void WindowThread::run() {
  double next_check = 0;
  while (!stopping_) {
    glfwWaitEventsTimeout(kLongestSleep);
    if (glfwGetTime() >= next_check) {
      close_lost_windows();
      next_check = glfwGetTime() + kLongestSleep;
    }
    std::unique_lock lock(mutex_);
    while (!tasks_.empty()) {
      std::packaged_task<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  }
  glfwTerminate();
}

void WindowThread::close_lost_windows() const {
  for (const auto& [window, on_lost] : windows_) {
    if (window_lost(window)) on_lost();
  }
}

}  // namespace offstage::present
