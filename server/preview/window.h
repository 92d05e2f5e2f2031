// One preview's window. One thread runs it, and another hands it the client's requests: it keeps what they add up to,
// never the requests, so each frame shows the latest and none pile up.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <span>

#include "server/preview/outbox.h"
#include "server/preview/scene.h"

namespace offstage::server {

struct ArrivedRequest {
  v1::PreviewRequest request;  // Without its job.
  present::Clock::time_point when;
};

// Throws for a value that is wrong.
void check_request(const v1::PreviewRequest& request, uint32_t view_count);

class PreviewWindow {
 public:
  PreviewWindow(PreviewOutbox& outbox, GpuAccess access, std::function<bool()> cancelled)
      : outbox_(outbox), access_(std::move(access)), cancelled_(std::move(cancelled)) {}

  // Opens the window once there is a scene, and returns when it has closed or the call is cancelled.
  void run(frame::Renderer& renderer);

  // The scene's first frame shows these requests too. `serial` is that of the job. Returns once it has been drawn.
  void load(PreviewScene scene, uint64_t serial, std::span<const ArrivedRequest> requests);

  // It waits only for an action, so that the next request cannot change its picture.
  void apply(const ArrivedRequest& arrived);

  // Ends the call if there is no picture yet, and otherwise tells the client.
  void refuse(const Error& error, uint64_t serial);

  void close();
  bool closed() const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  // What has been asked for since the last frame.
  struct Changes {
    bool scene = false;
    bool reframe = false;
    v1::PreviewSettings settings;
    std::optional<present::Clock::time_point> asked;
    std::optional<uint64_t> job_serial;
    std::optional<v1::PreviewRequest::Action> action;
  };

  void apply(const ArrivedRequest& arrived, Lock& lock);
  void refuse(const Error& error, uint64_t serial, const Lock& lock);
  void wake();
  void wait_for_frame(Lock& lock);

  // These run on the window's own thread.
  bool wait_for_scene();
  present::ViewerOptions viewer_options() const;
  void show(frame::Renderer& renderer, present::Viewer& viewer);
  Changes take_changes(present::Viewer& viewer);
  void answer(frame::Renderer& renderer, present::Viewer& viewer, const Changes& changes,
              const present::Viewer::Events& events);
  void act(v1::PreviewRequest::Action action, frame::Renderer& renderer, const present::Viewer& viewer);
  void step_view(bool forwards);

  PreviewOutbox& outbox_;
  GpuAccess access_;
  std::function<bool()> cancelled_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  present::Viewer* viewer_ = nullptr;
  std::optional<PreviewScene> scene_;
  v1::PreviewSettings settings_;
  Changes changes_;
  uint64_t serial_ = 0;
  uint64_t frames_begun_ = 0;  // Rounds of the window's loop that have taken the changes,
  uint64_t frames_ended_ = 0;  // and those that have answered them.
  bool started_ = false;       // The first job has been drawn.
  bool closed_ = false;
  std::exception_ptr failure_;

  // The window's thread's own.
  uint64_t taken_serial_ = 0;
  present::Size camera_size_;
};

}  // namespace offstage::server
