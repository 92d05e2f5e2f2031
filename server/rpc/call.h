// A streaming call, served by plain blocking code on a thread of its own.
//
// gRPC's synchronous API cannot end a call while a read or a write is waiting, so it could neither report an error to a
// client that waits for a response nor time one out. Its callback API can, and this hides the callbacks.
#pragma once

#include <fmt/format.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "proto/status.h"
#include "server/load/admission.h"
#include "server/observe/call_record.h"

namespace offstage::server {

inline Origin origin_of(const grpc::CallbackServerContext& rpc) {
  Origin origin{.peer = rpc.peer(), .header = [&rpc](const char* name) -> std::optional<std::string> {
                  const auto found = rpc.client_metadata().find(name);
                  if (found == rpc.client_metadata().end()) return std::nullopt;
                  return std::string(found->second.data(), found->second.size());
                }};
  if (const std::shared_ptr<const grpc::AuthContext> peer = rpc.auth_context()) {
    const std::vector<grpc::string_ref> names = peer->FindPropertyValues("x509_common_name");
    if (!names.empty()) origin.certificate.assign(names[0].data(), names[0].size());
  }
  return origin;
}

inline CallRecord record_of(CallRecorder& recorder, grpc::CallbackServerContext& rpc, std::string kind) {
  CallRecord record(recorder, origin_of(rpc), std::move(kind));
  rpc.AddInitialMetadata("offstage-job-id", record.id());
  return record;
}

// One thread may read while another writes. A patience of 0 is for ever.
template <typename Request, typename Response>
class Call final : public grpc::ServerBidiReactor<Request, Response> {
 public:
  // Return this from the service's method. The call ends when `body` does, with the status of any exception, and then
  // deletes itself. `body` must join the threads that it lets use the call.
  static Call* start(grpc::CallbackServerContext& rpc, std::chrono::seconds write_patience,
                     std::function<void(Call&)> body) {
    const std::shared_ptr<Call> call(new Call(rpc, write_patience));
    call->self_ = call;
    try {
      std::thread([call, body = std::move(body)]() mutable {
        const grpc::Status status = call->run(std::exchange(body, nullptr));  // Its captures go first.
        call->finish(status);
      }).detach();
    } catch (...) {
      call->Finish(to_status(to_error(std::current_exception())));
    }
    return call.get();
  }

  // Runs `work` with a ticket. If abort() is what stops it, that error is thrown in place of kCancelled.
  template <typename Work>
  auto admit(Admission& admission, const Work& work) {
    const Ticket ticket(
        admission, client_, [this](const Error& error) { abort(error); },
        [this](bool working) { return idle_since(working); });
    try {
      return work(ticket);
    } catch (const Error& error) {
      const std::lock_guard lock(mutex_);
      if (error.reason() == Reason::kCancelled && aborted_) throw Error(*aborted_);
      throw;
    }
  }

  // Nothing once the client has closed its side or gone, or after stop_reading(). `what` is for the error if it stalls.
  std::optional<Request> read(std::chrono::seconds patience, std::string_view what) {
    std::unique_lock lock(mutex_);
    if (!readable_) return std::nullopt;
    if (!writing_) waiting_since_ = Admission::Clock::now();
    awaited_ = true;
    start_reading(lock);
    if (!wait(lock, patience, [this] { return !reading_ || !readable_; })) {
      cancel(Error(Reason::kStalled, fmt::format("the server waited {} s for {}", patience.count(), what)));
    }
    awaited_ = started_ = false;
    if (!readable_) return std::nullopt;
    return std::move(incoming_);
  }

  // Whether read() would then return at once.
  bool arrives_within(std::chrono::microseconds time) {
    std::unique_lock lock(mutex_);
    if (readable_) start_reading(lock);
    return changed_.wait_for(lock, time, [this] { return !reading_ || !readable_; });
  }

  // The client has nothing more to send, and should be about to close its side. If a call ends before that, gRPC resets
  // the stream after the status, and a proxy may pass on the reset alone. So a very quick call waits a little for it.
  void expect_close() { close_by_ = Admission::Clock::now() + kCloseWait; }

  // Wakes a read that is waiting.
  void stop_reading() {
    update([this] { readable_ = false; });
  }

  // Waits while the client is behind. False if it has gone or stalled.
  bool write(Response response) {
    std::unique_lock lock(mutex_);
    if (cancelled_) return false;
    writing_ = true;
    waiting_since_ = Admission::Clock::now();
    outgoing_ = std::move(response);
    lock.unlock();
    this->StartWrite(&outgoing_);
    lock.lock();
    if (!wait(lock, write_patience_, [this] { return !writing_ || cancelled_; })) {
      cancel(Error(Reason::kStalled,
                   fmt::format("the server waited {} s for the client to read", write_patience_.count())));
    }
    return !cancelled_;
  }

  // Stops the work as if the client had gone, and gives it this error.
  void abort(const Error& error) {
    const std::lock_guard lock(mutex_);
    cancel(error);
  }

  // The client has gone or stalled, its deadline has passed, or the call was aborted.
  bool cancelled() const {
    const std::lock_guard lock(mutex_);
    return cancelled_;
  }

 private:
  // The status comes after a write that the client has not taken. For this many times its patience, the call is kept,
  // with nothing but that message, in case the client wakes up.
  static constexpr int kLinger = 5;
  static constexpr std::chrono::milliseconds kCloseWait{250};  // A round trip, and all that it costs never to close.

  Call(grpc::CallbackServerContext& rpc, std::chrono::seconds write_patience)
      : rpc_(rpc), client_(origin_of(rpc).client()), write_patience_(write_patience) {}

  std::optional<Admission::Clock::time_point> idle_since(bool working) const {
    const std::lock_guard lock(mutex_);
    if (cancelled_ || !(writing_ || (reading_ && awaited_ && !working))) return std::nullopt;
    return waiting_since_;
  }

  void start_reading(std::unique_lock<std::mutex>& lock) {
    if (std::exchange(started_, true)) return;
    reading_ = true;
    lock.unlock();
    this->StartRead(&incoming_);
    lock.lock();
  }

  grpc::Status run(const std::function<void(Call&)>& body) {
    try {
      body(*this);
      return grpc::Status::OK;
    } catch (...) {
      return to_status(to_error(std::current_exception()));
    }
  }

  void finish(const grpc::Status& status) {
    if (const auto left = close_by_ - Admission::Clock::now(); left.count() > 0) {
      arrives_within(std::chrono::ceil<std::chrono::microseconds>(left));
    }
    this->Finish(status);
    std::unique_lock lock(mutex_);
    // The context lasts until OnDone(), which follows the write's end and runs on another thread.
    if (!wait(lock, kLinger * write_patience_, [this] { return !writing_; })) rpc_.TryCancel();
  }

  template <typename Condition>
  bool wait(std::unique_lock<std::mutex>& lock, std::chrono::seconds patience, Condition condition) {
    if (patience.count() > 0) return changed_.wait_for(lock, patience, condition);
    changed_.wait(lock, condition);
    return true;
  }

  // With the mutex held.
  void cancel(std::optional<Error> error) {
    if (!cancelled_) aborted_ = std::move(error);
    cancelled_ = true;
    readable_ = false;
    changed_.notify_all();
  }

  template <typename Change>
  void update(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  void OnReadDone(bool ok) override {
    // OnCancel() may come later, and until then a client that has gone would pass for one that has sent everything.
    const bool gone = !ok && rpc_.IsCancelled();
    update([&] {
      reading_ = false;
      readable_ = readable_ && ok;
      if (gone) cancel(std::nullopt);
    });
  }

  void OnWriteDone(bool ok) override {
    update([&] {
      writing_ = false;
      waiting_since_ = Admission::Clock::now();
      if (!ok) cancel(std::nullopt);
    });
  }

  void OnCancel() override {
    update([this] { cancel(std::nullopt); });
  }

  void OnDone() override { const std::shared_ptr<Call> last = std::move(self_); }

  grpc::CallbackServerContext& rpc_;
  const uint64_t client_;
  const std::chrono::seconds write_patience_;
  std::shared_ptr<Call> self_;             // Until gRPC is done with it.
  Admission::Clock::time_point close_by_;  // Only the call's own thread uses it.
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Request incoming_;
  Response outgoing_;
  std::optional<Error> aborted_;
  Admission::Clock::time_point waiting_since_;
  bool readable_ = true;
  bool started_ = false;  // A read, whose request has not been taken.
  bool reading_ = false;
  bool awaited_ = false;
  bool writing_ = false;
  bool cancelled_ = false;
};

}  // namespace offstage::server
