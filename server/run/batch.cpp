#include "server/run/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "common/cancellation.h"
#include "server/run/drawer.h"
#include "server/run/frame_message.h"
#include "server/run/frame_queue.h"
#include "server/run/gpu_access.h"
#include "server/run/shared_ring.h"

namespace offstage::server {
namespace {

using Clock = std::chrono::steady_clock;

// Of one call's frames, between drawing and sending.
constexpr uint64_t kQueuedBytes = uint64_t{512} << 20;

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

void send(const ClientStream& client, v1::RenderResponse response) {
  if (!client.write(std::move(response))) throw cancellation();
}

void send_frame(const ClientStream& client, SharedRing& ring, v1::Frame frame) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  Metrics& metrics = client.record.metrics();
  const v1::Statistics& statistics = frame.statistics();
  metrics.observe(Phase::kPose, Milliseconds(statistics.pose_ms()));
  metrics.observe(Phase::kDirectQueue, Milliseconds(statistics.direct_ms()));
  metrics.observe(Phase::kComputeQueue, Milliseconds(statistics.compute_ms()));
  metrics.observe(Phase::kEncode, Milliseconds(statistics.encode_ms()));
  const Clock::time_point start = Clock::now();
  ring.share(frame);
  for (v1::RenderResponse& response : split_frame(std::move(frame))) send(client, std::move(response));
  metrics.observe(Phase::kSend, Clock::now() - start);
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
  if (!client.next_request) total = uint64_t{job->frames_per_view()} * std::max(spec.views_size(), 1);
  const std::vector<Span> spans = selected_spans(spec, total);

  const gpu::DeviceInfo& device = context.gpu().info();
  check_samples(spec, device);
  // Enough for every encoder to have a frame while another is being sent.
  FrameQueue queue(client.ticket, context.encoders().share() + 2, kQueuedBytes);
  Drawer drawer(context, spec, job, spans, client, queue);
  SharedRing ring(client.shared_memory, client.ticket);
  send(client, started(*job, total, spans));
  const std::jthread drawing([&] {
    try {
      drawer.run();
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
    while (std::optional<FrameQueue::Drawn> drawn = queue.next(client.cancelled, send_progress)) {
      for (v1::Frame& frame : drawn->frames) {
        const uint32_t views = std::max(frame.stacked(), 1U);
        context.counters().frames += views;
        send_frame(client, ring, std::move(frame));
        for (uint32_t i = 0; i < views; ++i) client.record.count_frame();
      }
      if (drawn->failure) std::rethrow_exception(drawn->failure);
    }
  } catch (...) {
    drawer.abandon();
    if (client.stop_reading) client.stop_reading();
    throw;
  }
  if (client.cancelled()) throw cancellation();
}

}  // namespace offstage::server
