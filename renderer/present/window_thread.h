// The one thread that talks to GLFW. It runs, and holds the connection to the desktop, only while a window is open.
#pragma once

#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

struct GLFWwindow;

namespace offstage::present {

class WindowThread {
 public:
  // GLFW's state is the process's, so all callers share one. Throws kNoDisplay.
  static std::shared_ptr<WindowThread> acquire();

  ~WindowThread();
  WindowThread(const WindowThread&) = delete;
  WindowThread& operator=(const WindowThread&) = delete;

  // Tasks run in the order given.
  std::future<void> post(std::function<void()> task);

  // For tasks.
  void watch(GLFWwindow* window, std::function<void()> on_lost) { windows_[window] = std::move(on_lost); }
  void forget(GLFWwindow* window) { windows_.erase(window); }

 private:
  WindowThread();
  void run();
  void close_lost_windows() const;

  std::mutex mutex_;
  std::deque<std::packaged_task<void()>> tasks_;
  bool stopping_ = false;
  std::map<GLFWwindow*, std::function<void()>> windows_;
  std::thread thread_;
};

// What GLFW last complained of on this thread.
std::string glfw_error();

}  // namespace offstage::present
