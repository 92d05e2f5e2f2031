// Keeps a working renderer: it opens one, and another when that fails. Any number of threads may use it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "renderer/frame/renderer.h"

namespace offstage::server {

class RendererHost {
 public:
  struct Options {
    bool fail_rebuilds = false;        // An injected fault.
    std::function<void()> on_give_up;  // Called, on another thread, when a device cannot be replaced.
  };

  // Returns at once: the device opens on another thread.
  RendererHost(frame::RendererOptions renderer, Options options);
  ~RendererHost();
  RendererHost(const RendererHost&) = delete;
  RendererHost& operator=(const RendererHost&) = delete;

  // Waits while a device is being opened, and throws if it could not be. Do not hold the result for longer than it is
  // needed: a device that was replaced is freed only once nobody does.
  std::shared_ptr<frame::Renderer> get();

  // Waits for the first device, or throws as get() does. Later ones are on the same adapter.
  const gpu::DeviceInfo& info() const;

  // These never wait for a device.
  void empty_caches();
  frame::Counters counters() const;
  uint64_t rebuilds() const;
  bool gave_up() const;
  bool idle() const;  // No device has work. Until then, destruction may take any time.

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  void run();
  void watch(Lock& lock);
  bool usable() const;
  void rebuild(Lock& lock);
  std::shared_ptr<frame::Renderer> reopen() const;
  void free_retired(Lock& lock);

  const frame::RendererOptions renderer_options_;
  const Options options_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::optional<gpu::DeviceInfo> info_;
  std::shared_ptr<frame::Renderer> current_;
  std::vector<std::shared_ptr<frame::Renderer>> retired_;  // Still held by a call, or still running.
  frame::Counters freed_;                                  // The frames and uploads of those that are gone.
  uint64_t rebuilds_ = 0;
  std::optional<Clock::time_point> last_exhausted_;
  std::exception_ptr failure_;
  bool stopping_ = false;
  std::jthread thread_;  // Last: it uses the rest.
};

}  // namespace offstage::server
