#include "client/lib/client.h"

#include <fmt/format.h>
#include <grpcpp/channel.h>

#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include "client/lib/progress.h"
#include "client/lib/render_call.h"
#include "client/lib/retry.h"

namespace offstage::client {
namespace {

// Views whose frames have not been taken: from next_view, and from send().
constexpr std::size_t kViewsMadeAhead = 256;
constexpr std::size_t kViewsSentAhead = 65'536;

std::string new_request_id() {
  std::random_device chance;
  return fmt::format("{:08x}{:08x}", chance(), chance());
}

}  // namespace

// A job, over as many calls as it takes. The thread that takes frames also makes the calls. Views that follow the job
// go into `progress_`, from where each call's writer sends them.
class FrameStream::Job {
 public:
  Job(std::shared_ptr<Connection> connection, v1::RenderJob job, const RenderOptions& options)
      : connection_(std::move(connection)),
        on_progress_(options.on_progress),
        retry_(*connection_),
        progress_(job, options.interactive || options.next_view) {
    if (options.assets != nullptr) {
      assets_ = options.assets->sources_of(job);
    } else {
      warnings_ = assets_.attach(job);
    }
    *request_.mutable_job() = std::move(job);
    request_.set_more_views(!progress_.views_ended());
    request_.set_report_progress(static_cast<bool>(on_progress_));
  }

  ~Job() { end(); }

  void start(std::function<std::optional<v1::View>()> next_view) {
    while (!call_server()) recover(false);
    if (next_view) feeder_ = std::thread([this, next_view = std::move(next_view)] { feed(next_view); });
  }

  const v1::JobStarted& started() const { return progress_.started(); }

  std::optional<v1::Frame> next() {
    if (ended_) return std::nullopt;
    try {
      if (std::optional<v1::Frame> frame = next_frame()) return frame;
    } catch (...) {
      end();
      if (feeder_failure_) std::rethrow_exception(feeder_failure_);
      throw;
    }
    end();
    return std::nullopt;
  }

  // After a failure that may pass, it is sent again whole.
  std::vector<v1::Frame> render_batch(const v1::ViewBatch& batch) {
    update([this] {
      if (cancelled_) throw cancellation();
      if (progress_.views_ended() || progress_.kept_views() > 0) throw out_of_turn();
    });
    try {
      for (bool accepted = true;; accepted = call_server()) {
        if (std::vector<v1::Frame> stacks = accepted ? stacks_of(batch) : std::vector<v1::Frame>(); !stacks.empty())
          return stacks;
        if (!recover(accepted)) throw out_of_turn();
      }
    } catch (...) {
      end();
      throw;
    }
  }

  // False if no more are wanted.
  bool send(v1::View view, std::size_t most_ahead) {
    Lock lock(mutex_);
    const auto closed = [this] { return cancelled_ || progress_.views_ended(); };
    changed_.wait(lock, [&] { return closed() || progress_.kept_views() < most_ahead; });
    if (closed()) return false;
    progress_.add_view(std::move(view));
    changed_.notify_all();
    return true;
  }

  void end_views() {
    update([this] { progress_.end_views(); });
  }

  void cancel() {
    update([this] {
      cancelled_ = true;
      if (call_) call_->cancel();
    });
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  template <typename Change>
  void update(Change change) {
    const Lock lock(mutex_);
    change();
    changed_.notify_all();
  }

  static Error cancellation() { return {Reason::kCancelled, "the call was cancelled"}; }

  static Error out_of_turn() {
    return {Reason::kInvalidJob, "a batch needs an interactive job, all of whose frames so far have been taken"};
  }

  // None if the call ends first.
  std::vector<v1::Frame> stacks_of(const v1::ViewBatch& batch) {
    stop_writer();
    call_->send(batch);
    start_writer();
    std::vector<v1::Frame> stacks;
    while (stacks.empty() || stacks.back().index() + stacks.back().stacked() < batch.count()) {
      std::optional<v1::Frame> stack = call_->next_frame(on_progress_);
      if (!stack) return {};
      if (stack->stacked() == 0) throw out_of_turn();
      stacks.push_back(std::move(*stack));
    }
    retry_.reset();
    for (std::string& warning : std::exchange(warnings_, {})) stacks.front().add_warnings(std::move(warning));
    return stacks;
  }

  std::optional<v1::Frame> next_frame() {
    for (bool accepted = true;; accepted = call_server()) {
      if (std::optional<v1::Frame> frame = accepted ? call_->next_frame(on_progress_) : std::nullopt) {
        update([&] { progress_.take(*frame); });
        retry_.reset();
        for (std::string& warning : std::exchange(warnings_, {})) frame->add_warnings(std::move(warning));
        return frame;
      }
      if (!recover(accepted)) return std::nullopt;
    }
  }

  // Whether the server accepts the job.
  bool call_server() {
    update([this] {
      if (cancelled_) throw cancellation();
      progress_.rewind(*request_.mutable_job());
      call_.emplace(*connection_, request_id_);
    });
    const std::optional<v1::JobStarted> started = call_->start(request_, assets_);
    if (!started) return false;
    update([&] { progress_.accept(*started); });
    if (request_.more_views()) start_writer();
    return true;
  }

  // When a call is over. Waits until it is time for another; or returns false, if the job is done; or throws.
  bool recover(bool accepted) {
    stop_writer();
    std::optional<Failure> failure = call_->finish();
    Lock lock(mutex_);
    if (cancelled_) throw cancellation();
    if (!failure || failure->error.reason() == Reason::kCancelled) {
      failure = cut_short();
      if (progress_.complete()) return false;
    }
    if (progress_.complete() && retry_.may_pass(*failure)) return false;
    if (const uint64_t left_out = progress_.views_left_out(); left_out > 0 && !retry_.may_pass(*failure)) {
      throw Error(failure->error.reason(), fmt::format("{} (numbered without the {} views done before the job resumed)",
                                                       failure->error.what(), left_out));
    }
    lock.unlock();
    const std::chrono::milliseconds pause = retry_.pause_after(*failure, accepted);
    lock.lock();
    changed_.wait_for(lock, pause, [this] { return cancelled_; });
    return !progress_.complete();  // The views may have ended meanwhile.
  }

  void feed(const std::function<std::optional<v1::View>()>& next_view) {
    try {
      for (std::optional<v1::View> view = next_view(); view && send(std::move(*view), kViewsMadeAhead);) {
        view = next_view();
      }
      end_views();
    } catch (...) {
      feeder_failure_ = std::current_exception();
      cancel();
    }
  }

  void write_views() {
    while (true) {
      Lock lock(mutex_);
      changed_.wait(lock, [this] { return !writable_ || progress_.has_unsent_view() || progress_.views_ended(); });
      if (!writable_) return;
      if (!progress_.has_unsent_view()) break;
      v1::View view = progress_.next_unsent_view();
      changed_.notify_all();
      lock.unlock();
      if (!call_->send(std::move(view))) return;
    }
    call_->end_views();
  }

  void start_writer() {
    update([this] { writable_ = true; });
    writer_ = std::thread([this] { write_views(); });
  }

  void stop_writer() {
    update([this] { writable_ = false; });
    if (writer_.joinable()) writer_.join();
  }

  void end() {
    ended_ = true;
    cancel();
    stop_writer();
    if (feeder_.joinable()) feeder_.join();
  }

  std::shared_ptr<Connection> connection_;
  const std::string request_id_ = new_request_id();
  v1::RenderRequest request_;
  Assets assets_;
  std::vector<std::string> warnings_;  // The client's own, which go with the first frame.
  std::function<void(double)> on_progress_;
  Retry retry_;
  bool ended_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  Progress progress_;
  std::optional<RenderCall> call_;  // Replaced with the mutex held, and only while there is no writer.
  bool writable_ = false;
  bool cancelled_ = false;

  std::exception_ptr feeder_failure_;
  std::thread feeder_;
  std::thread writer_;
};

FrameStream::FrameStream(std::unique_ptr<Job> job) : job_(std::move(job)) {}
FrameStream::FrameStream(FrameStream&&) noexcept = default;
FrameStream& FrameStream::operator=(FrameStream&&) noexcept = default;
FrameStream::~FrameStream() = default;

const v1::JobStarted& FrameStream::started() const { return job_->started(); }
std::optional<v1::Frame> FrameStream::next() { return job_->next(); }
void FrameStream::send(const v1::View& view) { job_->send(view, kViewsSentAhead); }
void FrameStream::end_views() { job_->end_views(); }
std::vector<v1::Frame> FrameStream::render_batch(const v1::ViewBatch& batch) { return job_->render_batch(batch); }
void FrameStream::cancel() { job_->cancel(); }

Client::Client(const std::string& address, const ClientOptions& options)
    : connection_(std::make_shared<Connection>(address, options)) {}

Client::Client(std::shared_ptr<grpc::Channel> channel, const ClientOptions& options)
    : connection_(std::make_shared<Connection>(std::move(channel), options)) {}

Client Client::local(const LocalServerOptions& options) {
  Client client;
  client.connection_ = std::make_shared<Connection>(options);
  return client;
}

v1::ServerInfo Client::info() const {
  for (Retry retry(*connection_);;) {
    grpc::ClientContext context;
    authorize(context);
    v1::ServerInfo info;
    const grpc::Status status = v1::RenderService::NewStub(channel())->GetInfo(&context, {}, &info);
    if (status.ok()) {
      connection_->note_answer();
      return info;
    }
    std::this_thread::sleep_for(retry.brief_pause_after(connection_->failure_of(status)));
  }
}

FrameStream Client::render(v1::RenderJob job, RenderOptions options) const {
  auto running = std::make_unique<FrameStream::Job>(connection_, std::move(job), options);
  running->start(std::move(options.next_view));
  return FrameStream(std::move(running));
}

std::vector<v1::ModelInfo> Client::inspect(v1::RenderJob job, const Assets* assets) const {
  Assets own;
  const std::vector<std::string> warnings = assets == nullptr ? own.attach(job) : std::vector<std::string>();
  v1::RenderRequest request;
  *request.mutable_job() = std::move(job);
  const std::string id = new_request_id();
  for (Retry retry(*connection_);;) {
    RenderCall call(*connection_, id, true);
    std::vector<v1::ModelInfo> models = call.inspect(request, assets == nullptr ? own : *assets);
    if (const std::optional<Failure> failure = call.finish()) {
      const bool cut = failure->error.reason() == Reason::kCancelled;
      std::this_thread::sleep_for(retry.pause_after(cut ? cut_short() : *failure, false));
      continue;
    }
    if (!models.empty()) models.front().mutable_warnings()->Add(warnings.begin(), warnings.end());
    return models;
  }
}

std::shared_ptr<grpc::Channel> Client::channel() const { return connection_->channel(); }

void Client::authorize(grpc::ClientContext& context) const { connection_->authorize(context); }

void Client::throw_if_failed(const grpc::Status& status) const {
  if (!status.ok()) throw Error(connection_->failure_of(status).error);
}

}  // namespace offstage::client
