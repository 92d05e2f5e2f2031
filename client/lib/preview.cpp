#include "client/lib/preview.h"

#include <grpcpp/channel.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "offstage/v1/preview.grpc.pb.h"
#include "proto/status.h"

namespace offstage::client {
namespace {

constexpr std::size_t kKeptResponses = 256;

}  // namespace

// A thread of its own reads, so that the server is never held up by a program that only sends.
class Preview::Call {
 public:
  explicit Call(const Client& client) : client_(client), stub_(v1::PreviewService::NewStub(client.channel())) {
    client.authorize(context_);
    stream_ = stub_->Preview(&context_);
    listener_ = std::thread([this] { listen(); });
  }

  ~Call() {
    context_.TryCancel();
    listener_.join();
  }

  uint64_t send(v1::PreviewRequest request) {
    request.set_serial(++serial_);
    write(request);
    const Lock lock(mutex_);
    throw_if_failed();
    return serial_;
  }

  void load(v1::PreviewRequest request, const Assets* assets) {
    Assets own;
    std::vector<std::string> warnings;
    if (assets == nullptr) warnings = own.attach(*request.mutable_job());
    Lock lock(mutex_);
    answers_ = {};
    lock.unlock();
    const uint64_t serial = send(std::move(request));

    std::exception_ptr unsent;
    if (wait_for_answer(answers_.missing, serial)) {
      try {
        upload(assets != nullptr ? *assets : own, *answers_.missing);
      } catch (const Error&) {
        unsent = std::current_exception();
        v1::PreviewRequest give_up;
        give_up.mutable_chunk();
        write(give_up);
      }
    }
    const bool shown = wait_for_answer(answers_.loaded, serial);

    lock.lock();
    if (shown) {
      loaded = *answers_.loaded;
      for (std::string& warning : warnings) loaded.add_notices(std::move(warning));
      must_show_ = serial;
      return;
    }
    const std::optional<Error> refusal = take_problem(find_problem(serial));
    if (unsent) std::rethrow_exception(unsent);
    if (refusal) throw Error(*refusal);
    throw_if_failed();
  }

  uint64_t request(v1::PreviewRequest request) { return must_show_ = send(std::move(request)); }

  std::optional<v1::PreviewReport> wait_until_shown(std::chrono::milliseconds timeout) {
    Lock lock(mutex_);
    const auto first_problem = [&] { return std::ranges::find_if(kept_, &v1::PreviewResponse::has_problem); };
    const auto shown = [&] { return report_.serial() >= must_show_; };
    changed_.wait_for(lock, timeout, [&] { return ended_ || shown() || first_problem() != kept_.end(); });
    if (const std::optional<Error> problem = take_problem(first_problem())) throw Error(*problem);
    throw_if_failed();
    return shown() ? std::optional(report_) : std::nullopt;
  }

  v1::PreviewReport report() const {
    const Lock lock(mutex_);
    return report_;
  }

  std::optional<v1::PreviewResponse> next(std::chrono::milliseconds timeout) {
    Lock lock(mutex_);
    changed_.wait_for(lock, timeout, [&] { return ended_ || new_report_ || !kept_.empty(); });
    v1::PreviewResponse response;
    if (!kept_.empty()) {
      response = std::move(kept_.front());
      kept_.pop_front();
      return response;
    }
    if (std::exchange(new_report_, false)) {
      *response.mutable_report() = report_;
      return response;
    }
    throw_if_failed();
    return std::nullopt;
  }

  bool is_open() const {
    const Lock lock(mutex_);
    return !ended_ || new_report_ || !kept_.empty() || failure_;
  }

  v1::PreviewLoaded loaded;

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Kept = std::deque<v1::PreviewResponse>;

  // To the job that is being loaded. Each is written once.
  struct Answers {
    std::optional<v1::MissingFiles> missing;
    std::optional<v1::PreviewLoaded> loaded;
  };

  // When it fails, the listener finds out why.
  bool write(const v1::PreviewRequest& request) {
    const Lock lock(write_mutex_);
    return writable_ && stream_->Write(request);
  }

  void upload(const Assets& assets, const v1::MissingFiles& missing) {
    assets.upload(missing, [&](v1::FileChunk& chunk) {
      v1::PreviewRequest request;
      request.mutable_chunk()->Swap(&chunk);
      return write(request);
    });
  }

  // False if the job was refused, or the call ended, first.
  template <typename Answer>
  bool wait_for_answer(const std::optional<Answer>& answer, uint64_t serial) {
    Lock lock(mutex_);
    changed_.wait(lock, [&] { return answer || ended_ || find_problem(serial) != kept_.end(); });
    return answer.has_value();
  }

  Kept::iterator find_problem(uint64_t serial) {
    return std::ranges::find_if(kept_, [&](const v1::PreviewResponse& each) {
      return each.has_problem() && each.problem().serial() == serial;
    });
  }

  std::optional<Error> take_problem(const Kept::iterator& found) {
    if (found == kept_.end()) return std::nullopt;
    Error error(reason_named(found->problem().reason()), found->problem().message());
    kept_.erase(found);
    return error;
  }

  // It is thrown once. After that the window counts as closed.
  void throw_if_failed() {
    if (!failure_) return;
    kept_.clear();
    new_report_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void listen() {
    for (v1::PreviewResponse response; stream_->Read(&response);) {
      const Lock lock(mutex_);
      take(std::exchange(response, {}));
      changed_.notify_all();
    }
    {
      const Lock lock(write_mutex_);
      writable_ = false;
    }
    std::exception_ptr failure;
    try {
      client_.throw_if_failed(stream_->Finish());
    } catch (const Error&) {
      failure = std::current_exception();
    }
    const Lock lock(mutex_);
    failure_ = failure;
    ended_ = true;
    changed_.notify_all();
  }

  void take(v1::PreviewResponse response) {
    if (response.has_missing()) answers_.missing = response.missing();
    if (response.has_loaded()) answers_.loaded = response.loaded();
    if (response.has_report()) {
      report_ = response.report();
      new_report_ = true;
    }
    if (response.has_picture()) {
      picture_ += response.picture().data();
      if (picture_.size() < response.picture().size()) return;
      response.mutable_picture()->set_data(std::exchange(picture_, {}));
    }
    if (response.has_problem() || response.has_picture() || response.has_kept_view()) {
      if (kept_.size() == kKeptResponses) kept_.pop_front();
      kept_.push_back(std::move(response));
    }
  }

  Client client_;
  std::unique_ptr<v1::PreviewService::Stub> stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PreviewRequest, v1::PreviewResponse>> stream_;
  uint64_t serial_ = 0;
  uint64_t must_show_ = 0;  // The last serial, but for jobs that were refused: no frame reports those.

  std::mutex write_mutex_;
  bool writable_ = true;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Answers answers_;
  v1::PreviewReport report_;
  bool new_report_ = false;
  std::string picture_;  // The part of one that has come.
  Kept kept_;
  bool ended_ = false;
  std::exception_ptr failure_;

  std::thread listener_;
};

Preview::Preview(const Client& client, v1::RenderJob job, const v1::PreviewSettings& settings, const Assets* assets)
    : call_(std::make_unique<Call>(client)) {
  v1::PreviewRequest request;
  *request.mutable_job() = std::move(job);
  *request.mutable_settings() = settings;
  call_->load(std::move(request), assets);
}

Preview::Preview(Preview&&) noexcept = default;
Preview& Preview::operator=(Preview&&) noexcept = default;
Preview::~Preview() = default;

void Preview::load(v1::RenderJob job, const Assets* assets) {
  v1::PreviewRequest request;
  *request.mutable_job() = std::move(job);
  call_->load(std::move(request), assets);
}

uint64_t Preview::change(const v1::View& view) {
  v1::PreviewRequest request;
  *request.mutable_change() = view;
  return call_->request(std::move(request));
}

uint64_t Preview::configure(const v1::PreviewSettings& settings) {
  v1::PreviewRequest request;
  *request.mutable_settings() = settings;
  return call_->request(std::move(request));
}

uint64_t Preview::act(v1::PreviewRequest::Action action) {
  v1::PreviewRequest request;
  request.set_action(action);
  return call_->request(std::move(request));
}

std::optional<v1::PreviewReport> Preview::wait_until_shown(std::chrono::milliseconds timeout) {
  return call_->wait_until_shown(timeout);
}

const v1::PreviewLoaded& Preview::loaded() const { return call_->loaded; }
v1::PreviewReport Preview::report() const { return call_->report(); }
std::optional<v1::PreviewResponse> Preview::next(std::chrono::milliseconds timeout) { return call_->next(timeout); }
bool Preview::is_open() const { return call_->is_open(); }

}  // namespace offstage::client
