// The thread of a call that poses and submits its frames, and hands them to the encoders. Small views that are at hand
// are planned side by side, and go to the GPU together.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "renderer/sensor/capture.h"
#include "server/dataset/dataset.h"
#include "server/run/batch.h"
#include "server/run/frame_queue.h"

namespace offstage::server {

// Frames from `first` up to, but not including, `end`.
struct Span {
  uint64_t first = 0;
  uint64_t end = UINT64_MAX;
};

class Drawer {
 public:
  Drawer(Context& context, const v1::RenderJob& spec, std::shared_ptr<const Job> job, std::vector<Span> spans,
         const ClientStream& client, FrameQueue& queue);

  // Frames before a mistake are queued, and then it is thrown.
  void run();

  // Any thread may call it. Frames that have not had their turn are not drawn, and the rest are not encoded.
  void abandon();

  struct Shooting;

 private:
  struct View;
  struct Order {
    std::shared_ptr<View> view;
    uint32_t index = 0;  // In the job, or in the view's batch.
    uint32_t step = 0;
  };
  using Shootings = std::span<std::unique_ptr<Shooting>>;

  uint64_t next_selected(uint64_t index);
  void read_requests();
  void add_view(std::shared_ptr<const v1::View> view, const v1::View* following);
  void add_batch(v1::ViewBatch message, Workload& workload);
  void add(Order order);
  void flush();
  std::unique_ptr<Shooting> plan(const Order& order);
  std::size_t draw_some(Shootings shootings);
  void encode(Shootings shootings);
  std::vector<std::future<frame::Result>> submit(std::span<const frame::Request* const> requests, Shootings shootings);
  std::function<void(double)> reporter();
  std::shared_ptr<frame::Renderer> renderer();

  Context& context_;
  const v1::RenderJob& spec_;
  const gpu::DeviceInfo& device_;
  std::shared_ptr<const Job> job_;
  std::shared_ptr<const Dataset> dataset_;
  std::vector<uint32_t> masked_;
  std::vector<Span> spans_;
  const ClientStream& client_;
  FrameQueue& queue_;
  std::size_t span_ = 0;
  uint32_t view_index_ = 0;
  std::vector<Order> orders_;
  std::size_t most_taken_ = 1;  // By the renderer in one call, since it last left some.
  std::size_t at_once_ = 1;     // It grows only while the renderer takes them all, so nothing heavy is posed far ahead.
  sensor::LensMaps lenses_;
  std::weak_ptr<frame::Renderer> last_renderer_;
  std::shared_ptr<std::atomic<bool>> abandoned_ = std::make_shared<std::atomic<bool>>(false);
  bool started_ = false;
};

}  // namespace offstage::server
