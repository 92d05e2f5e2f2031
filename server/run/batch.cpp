#include "server/run/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "common/cancellation.h"
#include "server/job/keys.h"
#include "server/job/limits.h"
#include "server/run/frame_message.h"
#include "server/run/frame_queue.h"
#include "server/run/gpu_access.h"

namespace offstage::server {
namespace {

using Clock = std::chrono::steady_clock;

// Of one call's frames, between drawing and sending.
constexpr uint64_t kQueuedBytes = uint64_t{512} << 20;
constexpr uint64_t kIdEntryBytes = 1024;  // Roughly.
constexpr std::chrono::milliseconds kProgressInterval{200};

// Frames from `first` up to, but not including, `end`.
struct Span {
  uint64_t first = 0;
  uint64_t end = UINT64_MAX;
};

// `total` is absent while more views may come.
std::vector<Span> selected_spans(const v1::RenderJob& spec, std::optional<uint64_t> total) {
  if (spec.frames().empty()) return {{.end = total.value_or(UINT64_MAX)}};
  const Field root;
  std::vector<Span> spans;
  for (int i = 0; i < spec.frames_size(); ++i) {
    const v1::FrameRange& range = spec.frames(i);
    const uint64_t first = range.first();
    const uint64_t end = range.has_count() ? first + range.count() : std::max(total.value_or(UINT64_MAX), first + 1);
    if (end == first) continue;
    if (total && end > *total) {
      root.item("frames", i).fail(fmt::format("reaches frame {}, but the job's last is {}", end - 1, *total - 1));
    }
    spans.push_back({first, end});
  }
  return spans;
}

// At most, while it is both pixels and files.
uint64_t frame_bytes(const PlannedFrame& planned, const std::vector<OutputSpec>& outputs) {
  uint64_t a_pixel = 0;
  for (const OutputSpec& output : outputs) a_pixel += output.row().pixel_bytes();
  const scene::Camera& camera = planned.request.camera;
  return (2 * a_pixel * camera.width * camera.height) + (planned.posed->ids.size() * kIdEntryBytes) +
         planned.pose_bytes;
}

frame::Result collect(std::future<frame::Result> result, uint32_t index) {
  try {
    return result.get();
  } catch (const Error& error) {
    if (error.reason() != Reason::kDeviceHung) throw;
    throw Error(error.reason(),
                fmt::format("frame {} hung the GPU, so its view is not tried again: {}", index, error.what()));
  }
}

// Poses and submits each frame, and hands it to the encoders.
class Drawer {
 public:
  Drawer(Context& context, std::shared_ptr<const Job> job, std::vector<Span> spans, const ClientStream& client,
         FrameQueue& queue)
      : context_(context),
        device_(context.gpu().info()),
        job_(std::move(job)),
        spans_(std::move(spans)),
        client_(client),
        queue_(queue) {}

  // Any thread may call it. Frames that have not had their turn are not drawn, and the rest are not encoded.
  void abandon() {
    *abandoned_ = true;
    queue_.abandon();
  }

  void run(const v1::RenderJob& spec) {
    if (spec.views().empty() && !client_.next_view) draw_view(v1::View::default_instance());
    for (const v1::View& view : spec.views()) draw_view(view);
    if (!client_.next_view) return;

    Workload workload(spec, job_->frames_per_view(), job_->limits());
    while (const std::optional<v1::View> view = client_.next_view()) {
      workload.add(*view);
      const Field root;
      job_->check(*view, root.item("views", view_index_));
      check_samples(*view, root.item("views", view_index_), device_);
      draw_view(*view);
    }
  }

 private:
  // The first selected frame from `index` on. Indices never fall.
  uint64_t next_selected(uint64_t index) {
    while (span_ < spans_.size() && spans_[span_].end <= index) ++span_;
    return span_ < spans_.size() ? std::max(index, spans_[span_].first) : UINT64_MAX;
  }

  void draw_view(const v1::View& view) {
    const uint64_t first = uint64_t{view_index_} * job_->frames_per_view();
    const uint64_t end = first + job_->frames_per_view();
    std::optional<FramedView> framed;
    for (uint64_t index = next_selected(first); index < end; index = next_selected(index + 1)) {
      const Clock::time_point start = Clock::now();
      if (!framed) {
        framed = job_->framed(view, view_index_);
        view_key_ = view_key(job_->key(), view);
      }
      v1::Frame frame;
      frame.set_index(static_cast<uint32_t>(index));
      frame.set_view_index(view_index_);
      frame.set_view_name(view.name());
      frame.set_step(static_cast<uint32_t>(index - first));
      PlannedFrame planned = framed->frame(frame.step());
      frame.mutable_statistics()->set_pose_ms(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
      draw(std::move(frame), std::move(planned));
    }
    ++view_index_;
  }

  void draw(v1::Frame frame, PlannedFrame planned) {
    const uint64_t bytes = frame_bytes(planned, job_->outputs());
    if (!queue_.wait_for_room(bytes) || client_.cancelled()) throw cancellation();
    if (!std::exchange(warned_, true)) {
      for (const std::string& warning : job_->warnings()) frame.add_warnings(warning);
    }
    std::future<frame::Result> result =
        client_.record.metrics().timed(Phase::kSubmit, [&] { return submit(planned.request); });
    // The task may outlive the call, so it owns what it uses. It lets go of that as it ends, not when it is collected.
    auto encode = [&device = device_, job = job_, work = client_.ticket.work(), abandoned = abandoned_,
                   frame = std::move(frame), planned = std::move(planned), result = std::move(result)]() mutable {
      const std::shared_ptr<const Job> own_job = std::move(job);
      const Ticket::Work own_work = std::move(work);
      const PlannedFrame own_plan = std::move(planned);
      const frame::Result pixels = collect(std::move(result), frame.index());
      if (*abandoned) return FrameQueue::Responses();
      complete_frame(frame, *own_job, own_plan, pixels, device);
      return split_frame(std::move(frame));
    };
    queue_.push(context_.encoders().submit(client_.ticket.client(), std::move(encode)), bytes);
  }

  std::function<void(double)> reporter() {
    return [this, last = Clock::now()](double share) mutable {
      if (Clock::now() - last < kProgressInterval) return;
      last = Clock::now();
      queue_.report(share);
    };
  }

  // A frame that finds the device lost has had no part in that, and goes to the next one.
  std::future<frame::Result> submit(const frame::Request& request) {
    const GpuAccess access{context_.quarantine(), client_.ticket.client(),
                           [this] { return *abandoned_ || client_.cancelled(); }};
    for (bool again = false;; again = true) {
      try {
        const std::shared_ptr<frame::Renderer> current = renderer();
        frame::Caller caller = access.caller(job_, view_key_, view_index_);
        if (client_.wants_progress) caller.on_progress = reporter();
        return current->render(request, caller);
      } catch (const Error& error) {
        if (again || error.reason() != Reason::kDeviceLost) throw;
      }
    }
  }

  std::shared_ptr<frame::Renderer> renderer() {
    std::shared_ptr<frame::Renderer> current = context_.gpu().get();
    while (last_renderer_.lock() != current) {
      // This job's earlier frames may be what ended the last device, so it goes on only once they have come through.
      last_renderer_ = std::exchange(current, nullptr);
      if (!queue_.wait_until_sent()) throw cancellation();
      current = context_.gpu().get();
    }
    return current;
  }

  Context& context_;
  const gpu::DeviceInfo& device_;
  std::shared_ptr<const Job> job_;
  std::vector<Span> spans_;
  const ClientStream& client_;
  FrameQueue& queue_;
  std::size_t span_ = 0;
  uint32_t view_index_ = 0;
  std::string view_key_;
  std::weak_ptr<frame::Renderer> last_renderer_;
  std::shared_ptr<std::atomic<bool>> abandoned_ = std::make_shared<std::atomic<bool>>(false);
  bool warned_ = false;
};

void send(const ClientStream& client, v1::RenderResponse response) {
  if (!client.write(std::move(response))) throw cancellation();
}

void send_frame(const ClientStream& client, FrameQueue::Responses responses) {
  if (responses.empty()) return;  // It was abandoned.
  using Milliseconds = std::chrono::duration<double, std::milli>;
  Metrics& metrics = client.record.metrics();
  const v1::Statistics& statistics = responses.front().frame().statistics();
  metrics.observe(Phase::kPose, Milliseconds(statistics.pose_ms()));
  metrics.observe(Phase::kDirectQueue, Milliseconds(statistics.direct_ms()));
  metrics.observe(Phase::kComputeQueue, Milliseconds(statistics.compute_ms()));
  metrics.observe(Phase::kEncode, Milliseconds(statistics.encode_ms()));
  const Clock::time_point start = Clock::now();
  for (v1::RenderResponse& response : responses) send(client, std::move(response));
  metrics.observe(Phase::kSend, Clock::now() - start);
  client.record.count_frame();
}

v1::RenderResponse started(const Job& job, std::optional<uint64_t> total, const std::vector<Span>& spans) {
  v1::RenderResponse response;
  v1::JobStarted& started = *response.mutable_started();
  started.set_frames_per_view(job.frames_per_view());
  started.mutable_variants()->Add(job.variants().begin(), job.variants().end());
  if (total) {
    uint64_t selected = 0;
    for (const Span& span : spans) selected += span.end - span.first;
    started.set_frame_count(static_cast<uint32_t>(*total));
    started.set_selected_count(static_cast<uint32_t>(selected));
  }
  return response;
}

}  // namespace

void render_batch(Context& context, const v1::RenderJob& spec, const std::shared_ptr<const Job>& job,
                  const ClientStream& client) {
  std::optional<uint64_t> total;
  if (!client.next_view) total = uint64_t{job->frames_per_view()} * std::max(spec.views_size(), 1);
  const std::vector<Span> spans = selected_spans(spec, total);

  const gpu::DeviceInfo& device = context.gpu().info();
  check_samples(spec, device);
  send(client, started(*job, total, spans));

  // Enough for every encoder to have a frame while another is being sent.
  FrameQueue queue(client.ticket, context.encoders().share() + 2, kQueuedBytes);
  Drawer drawer(context, job, spans, client, queue);
  const std::jthread drawing([&] {
    try {
      drawer.run(spec);
      queue.close();
    } catch (...) {
      queue.close(std::current_exception());
    }
  });

  const auto send_progress = [&](double share) {
    v1::RenderResponse response;
    response.mutable_progress()->set_share(share);
    send(client, std::move(response));
  };
  try {
    while (std::optional<FrameQueue::Responses> responses = queue.next(client.cancelled, send_progress)) {
      ++context.counters().frames;
      send_frame(client, std::move(*responses));
    }
  } catch (...) {
    drawer.abandon();
    if (client.stop_reading) client.stop_reading();
    throw;
  }
  if (client.cancelled()) throw cancellation();
}

}  // namespace offstage::server
