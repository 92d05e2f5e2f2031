#include "server/run/drawer.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "common/cancellation.h"
#include "common/thread_pool.h"
#include "server/job/keys.h"
#include "server/job/view_batch.h"
#include "server/run/frame_message.h"
#include "server/run/gpu_access.h"
#include "server/run/stacks.h"

namespace offstage::server {

struct Drawer::View {
  std::shared_ptr<const v1::View> message;  // Or else it is one of a batch.
  std::shared_ptr<const ViewBatch> batch;
  const v1::View* following = nullptr;
  uint32_t index = 0;
  std::optional<FramedView> framed;
  std::string key;
  double milliseconds = 0;
};

// A frame, from being planned until it is encoded.
struct Drawer::Shooting {
  v1::Frame head;
  PlannedFrame planned;
  sensor::Capture capture;
  std::string key;
  bool stacked = false;
  std::vector<std::future<frame::Result>> results;

  bool goes_with_others() const { return capture.requests().size() == 1; }

  // At most, while it is both pixels and files.
  uint64_t bytes() const {
    constexpr uint64_t kIdEntryBytes = 1024;
    return (2 * capture.bytes()) + (planned.posed->ids.size() * kIdEntryBytes) + planned.pose_bytes;
  }
};

namespace {

using Clock = std::chrono::steady_clock;
using Shooting = Drawer::Shooting;

constexpr std::chrono::milliseconds kProgressInterval{200};
// For the next of a client's views, while there is other work under way. gRPC hands over even one that it has on
// another thread.
constexpr std::chrono::microseconds kNextViewWait{500};

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// Each failure is kept in its own place, so that what comes before the first can go on.
std::pair<std::size_t, std::exception_ptr> try_each(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::vector<std::exception_ptr> failures(count + 1);
  parallel_for(count, [&](std::size_t i) {
    try {
      body(i);
    } catch (...) {
      failures[i] = std::current_exception();
    }
  });
  const auto first =
      std::find_if(failures.begin(), failures.end() - 1, [](const auto& failure) { return failure != nullptr; });
  return {first - failures.begin(), *first};
}

std::vector<frame::Result> collect(Shooting& shooting) try {
  std::vector<frame::Result> results;
  results.reserve(shooting.results.size());
  for (std::future<frame::Result>& result : shooting.results) results.push_back(result.get());
  return results;
} catch (const Error& error) {
  if (error.reason() != Reason::kDeviceHung) throw;
  throw Error(error.reason(), fmt::format("frame {} hung the GPU, so its view is not tried again: {}",
                                          shooting.head.index(), error.what()));
}

// It may outlive the call, so it owns what it uses.
struct Encoding {
  const gpu::DeviceInfo& device;
  std::shared_ptr<const Job> job;
  std::shared_ptr<const Dataset> dataset;
  Ticket::Work work;
  std::shared_ptr<std::atomic<bool>> abandoned;
  bool first = false;
  std::vector<std::unique_ptr<Shooting>> shootings;

  FrameQueue::Drawn run() {
    std::vector<std::vector<frame::Result>> results;
    results.reserve(shootings.size());
    for (const auto& shooting : shootings) results.push_back(collect(*shooting));
    if (*abandoned) return {};

    const bool stacked = shootings.front()->stacked;
    std::vector<sensor::Developed> views(shootings.size());
    FrameQueue::Drawn drawn{.frames = std::vector<v1::Frame>(shootings.size())};
    const auto [done, failure] = try_each(shootings.size(), [&](std::size_t i) {
      const std::unique_ptr<Shooting> shooting = std::move(shootings[i]);
      views[i] = shooting->capture.develop(std::move(results[i]));
      v1::Frame& frame = drawn.frames[i] = std::move(shooting->head);
      if (stacked) return;
      complete_frame(frame, *job, shooting->planned, views[i], device);
      if (dataset) dataset->add_files(frame, shooting->planned, views[i], first && i == 0);
    });
    drawn.failure = failure;
    drawn.frames.resize(stacked ? std::min<std::size_t>(done, 1) : done);
    if (stacked && done > 0) {
      add_stacks(drawn.frames.front(), job->outputs(), std::span(views).first(done));
      add_statistics(*drawn.frames.front().mutable_statistics(), views.front().statistics, device.native_render_passes);
      bound_warnings(drawn.frames.front());
    }
    return drawn;
  }
};

}  // namespace

Drawer::Drawer(Context& context, const v1::RenderJob& spec, std::shared_ptr<const Job> job, std::vector<Span> spans,
               const ClientStream& client, FrameQueue& queue)
    : context_(context),
      spec_(spec),
      device_(context.gpu().info()),
      job_(std::move(job)),
      dataset_(Dataset::of(spec, job_)),
      spans_(std::move(spans)),
      client_(client),
      queue_(queue) {
  if (job_->wanted().amodal) {
    for (const scene::IdEntry& entry : job_->ids()) masked_.push_back(entry.id);
  } else if (dataset_) {
    masked_ = dataset_->masked_ids();
  }
}

void Drawer::abandon() {
  *abandoned_ = true;
  queue_.abandon();
}

void Drawer::run() {
  const auto own = [](const v1::View& view) { return std::shared_ptr<const v1::View>(std::shared_ptr<void>(), &view); };
  if (spec_.views().empty() && !client_.next_request) add_view(own(v1::View::default_instance()), nullptr);
  for (int i = 0; i < spec_.views_size(); ++i)
    add_view(own(spec_.views(i)), i + 1 < spec_.views_size() ? &spec_.views(i + 1) : nullptr);
  try {
    if (client_.next_request) read_requests();
  } catch (const Error&) {
    flush();
    throw;
  }
  flush();
}

void Drawer::read_requests() {
  Workload workload(spec_, job_->frames_per_view(), job_->limits());
  const Field root;
  while (true) {
    if (!orders_.empty() && (queue_.empty() || !client_.arrives_within(kNextViewWait))) flush();
    std::optional<v1::RenderRequest> request = client_.next_request();
    if (!request) return;
    if (request->has_batch()) {
      add_batch(std::move(*request->mutable_batch()), workload);
      continue;
    }
    workload.add(request->view());
    check_samples(request->view(), root.item("views", view_index_), device_);
    // Framing checks a view, but one with no frame to draw is not framed.
    const uint64_t first = uint64_t{view_index_} * job_->frames_per_view();
    if (next_selected(first) >= first + job_->frames_per_view())
      job_->check(request->view(), root.item("views", view_index_));
    add_view(std::make_shared<const v1::View>(std::move(*request->mutable_view())), nullptr);
  }
}

// The first selected frame from `index` on. Indices never fall.
uint64_t Drawer::next_selected(uint64_t index) {
  while (span_ < spans_.size() && spans_[span_].end <= index) ++span_;
  return span_ < spans_.size() ? std::max(index, spans_[span_].first) : UINT64_MAX;
}

void Drawer::add_view(std::shared_ptr<const v1::View> message, const v1::View* following) {
  const uint64_t first = uint64_t{view_index_} * job_->frames_per_view();
  const auto view =
      std::make_shared<View>(View{.message = std::move(message), .following = following, .index = view_index_++});
  for (uint64_t index = next_selected(first); index < first + job_->frames_per_view(); index = next_selected(index + 1))
    add({view, static_cast<uint32_t>(index), static_cast<uint32_t>(index - first)});
}

void Drawer::add_batch(v1::ViewBatch message, Workload& workload) {
  flush();
  const auto batch = std::make_shared<const ViewBatch>(std::move(message), spec_, *job_);
  workload.add(batch->common(), batch->count());
  const Field root;
  check_samples(batch->common(), root / "batch.view", device_);
  for (uint32_t i = 0; i < batch->count(); ++i) add({std::make_shared<View>(View{.batch = batch, .index = i}), i});
  flush();
}

void Drawer::add(Order order) {
  orders_.push_back(std::move(order));
  if (orders_.size() >= at_once_) flush();
}

void Drawer::flush() {
  const std::vector<Order> orders = std::exchange(orders_, {});
  const auto frame_view = [&](View& view) {
    const Clock::time_point start = Clock::now();
    if (view.batch) {
      const v1::View message = view.batch->view(view.index);
      const bool flows = job_->wanted().flow && view.index + 1 < view.batch->count();
      const v1::View following = flows ? view.batch->view(view.index + 1) : v1::View();
      const Field root;
      view.framed = job_->framed(message, root.item("batch", view.index), flows ? &following : nullptr);
      view.key = view_key(job_->key(), message);
    } else {
      view.framed = job_->framed(*view.message, view.index, view.following);
      view.key = view_key(job_->key(), *view.message);
    }
    view.milliseconds = milliseconds_since(start);
  };
  const auto [framed, mistake] = try_each(orders.size(), [&](std::size_t i) {
    if ((i == 0 || orders[i].view != orders[i - 1].view) && !orders[i].view->framed) frame_view(*orders[i].view);
  });
  std::vector<std::unique_ptr<Shooting>> shootings(framed);
  const auto [planned, failure] = try_each(framed, [&](std::size_t i) { shootings[i] = plan(orders[i]); });

  std::size_t most = 0;
  for (Shootings left = std::span(shootings).first(planned); !left.empty();) {
    const bool sociable = left.front()->goes_with_others();
    const std::size_t taken = draw_some(left);
    most = std::max(most, sociable ? taken : 0);
    left = left.subspan(taken);
  }
  if (failure || mistake) std::rethrow_exception(failure ? failure : mistake);
  if (!orders.empty())
    at_once_ =
        std::clamp<std::size_t>(most == orders.size() ? std::max(2 * most, at_once_) : most, 1, frame::kMostTogether);
}

std::unique_ptr<Shooting> Drawer::plan(const Order& order) {
  const Clock::time_point start = Clock::now();
  const View& view = *order.view;
  v1::Frame head;
  head.set_index(order.index);
  head.set_view_index(view.index);
  if (view.message) head.set_view_name(view.message->name());
  head.set_step(order.step);
  PlannedFrame planned = view.framed.value().frame(order.step);
  if (dataset_) dataset_->check(planned);
  sensor::Capture capture({planned.request, planned.next, masked_, dataset_ && dataset_->looks_beyond()}, lenses_);
  head.mutable_statistics()->set_pose_ms(milliseconds_since(start) + (order.step == 0 ? view.milliseconds : 0));
  return std::make_unique<Shooting>(
      Shooting{std::move(head), std::move(planned), std::move(capture), view.key, view.batch != nullptr});
}

std::size_t Drawer::draw_some(Shootings shootings) {
  Shooting& first = *shootings.front();
  uint64_t bytes = first.bytes();
  if (!queue_.wait_for_room(bytes) || client_.cancelled()) throw cancellation();
  std::vector<const frame::Request*> requests;
  for (const frame::Request& request : first.capture.requests()) requests.push_back(&request);

  std::size_t taken = 1;
  const Clock::time_point start = Clock::now();
  if (first.goes_with_others()) {
    const std::size_t most = requests.front()->is_small() ? shootings.size() : queue_.free_places();
    for (const auto& next : shootings.subspan(1)) {
      bytes += next->bytes();
      if (requests.size() >= most || !next->goes_with_others() || !queue_.has_spare(bytes)) break;
      requests.push_back(next->capture.requests().data());
    }
    std::vector<std::future<frame::Result>> results = submit(requests, shootings.first(requests.size()));
    taken = results.size();
    for (std::size_t i = 0; i < taken; ++i) shootings[i]->results.push_back(std::move(results[i]));
  } else {
    while (first.results.size() < requests.size())
      std::ranges::move(submit(std::span(requests).subspan(first.results.size()), shootings.first(1)),
                        std::back_inserter(first.results));
  }
  const Clock::duration each = (Clock::now() - start) / static_cast<int>(taken);
  for (std::size_t i = 0; i < taken; ++i) client_.record.metrics().observe(Phase::kSubmit, each);

  // A large frame has an encoder to itself, which leaves the shared threads free to prepare the next ones.
  const std::size_t in_a_task = first.stacked || requests.front()->is_small() ? taken : 1;
  for (std::size_t i = 0; i < taken; i += in_a_task) encode(shootings.subspan(i, in_a_task));
  return taken;
}

void Drawer::encode(Shootings shootings) {
  Encoding encoding{device_, job_, dataset_, client_.ticket.work(), abandoned_, !std::exchange(started_, true)};
  if (encoding.first) shootings.front()->head.mutable_warnings()->Add(job_->warnings().begin(), job_->warnings().end());
  uint64_t bytes = 0;
  for (std::unique_ptr<Shooting>& shooting : shootings)
    bytes += encoding.shootings.emplace_back(std::move(shooting))->bytes();
  // It lets go of everything as it ends, not when it is collected.
  auto task = [encoding = std::move(encoding)]() mutable { return Encoding(std::move(encoding)).run(); };
  queue_.push(context_.encoders().submit(client_.ticket.client(), std::move(task)), bytes);
}

// A frame that finds the device lost has had no part in that, and goes to the next one.
std::vector<std::future<frame::Result>> Drawer::submit(std::span<const frame::Request* const> requests,
                                                       Shootings shootings) {
  const GpuAccess access{context_.quarantine(), client_.ticket.client(),
                         [this] { return *abandoned_ || client_.cancelled(); }};
  // One that is in quarantine fails in its own turn.
  const auto banned = std::find_if(shootings.begin() + 1, shootings.end(),
                                   [&](const auto& each) { return access.quarantine.left(each->key).has_value(); });
  if (banned != shootings.end()) requests = requests.first(banned - shootings.begin());
  // All of one shooting's requests are of its view.
  std::vector<std::string> keys(requests.size(), shootings.front()->key);
  for (std::size_t i = 1; i < std::min(keys.size(), shootings.size()); ++i) keys[i] = shootings[i]->key;
  for (bool again = false;; again = true) {
    try {
      const std::shared_ptr<frame::Renderer> current = renderer();
      frame::Caller caller = access.caller(job_, keys, shootings.front()->head.view_index());
      if (client_.wants_progress) caller.on_progress = reporter();
      caller.keeps_room = shootings.front()->capture.requests().size() == 1;
      caller.likely_taken = most_taken_;
      std::vector<std::future<frame::Result>> results = current->render_some(requests, caller);
      if (results.size() < requests.size() || results.size() > most_taken_) most_taken_ = results.size();
      return results;
    } catch (const Error& error) {
      if (again || error.reason() != Reason::kDeviceLost) throw;
    }
  }
}

std::function<void(double)> Drawer::reporter() {
  return [this, last = Clock::now()](double share) mutable {
    if (Clock::now() - last < kProgressInterval) return;
    last = Clock::now();
    queue_.report(share);
  };
}

std::shared_ptr<frame::Renderer> Drawer::renderer() {
  std::shared_ptr<frame::Renderer> current = context_.gpu().get();
  while (last_renderer_.lock() != current) {
    // This job's earlier frames may be what ended the last device, so it goes on only once they have come through.
    last_renderer_ = std::exchange(current, nullptr);
    if (!queue_.wait_until_sent()) throw cancellation();
    current = context_.gpu().get();
  }
  return current;
}

}  // namespace offstage::server
