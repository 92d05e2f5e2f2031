// A bidirectional call, served by plain blocking code on a thread of its own.
//
// gRPC's synchronous API cannot end a call while a read is waiting, so a client that waits for a response before it
// writes again would never hear of an error. Its callback API can, and this hides the callbacks.
#pragma once

#include <grpcpp/support/server_callback.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "proto/status.h"

namespace offstage::server {

// One thread may read while another writes.
template <typename Request, typename Response>
class Call final : public grpc::ServerBidiReactor<Request, Response> {
 public:
  // Return this from the service's method. The call ends when `body` does, with the status of any exception, and then
  // deletes itself. `body` must join the threads that it lets use the call.
  static Call* start(std::function<void(Call&)> body) {
    auto* call = new Call;
    try {
      std::thread([call, body = std::move(body)]() mutable { call->Finish(call->run(std::move(body))); }).detach();
    } catch (...) {
      call->Finish(to_status(to_error(std::current_exception())));
    }
    return call;
  }

  // Nothing once the client has closed its side or gone, or after stop_reading().
  std::optional<Request> read() {
    std::unique_lock lock(mutex_);
    if (!readable_) return std::nullopt;
    reading_ = true;
    lock.unlock();
    this->StartRead(&incoming_);
    lock.lock();
    changed_.wait(lock, [this] { return !reading_ || !readable_; });
    if (!readable_) return std::nullopt;
    return std::move(incoming_);
  }

  // Wakes a read that is waiting.
  void stop_reading() {
    update([this] { readable_ = false; });
  }

  // Waits while the client is behind. False if it has gone.
  bool write(const Response& response) {
    std::unique_lock lock(mutex_);
    if (cancelled_) return false;
    writing_ = true;
    lock.unlock();
    this->StartWrite(&response);
    lock.lock();
    changed_.wait(lock, [this] { return !writing_; });
    return !cancelled_;
  }

  // The client has gone, its deadline has passed, or the server is stopping.
  bool cancelled() const {
    const std::lock_guard lock(mutex_);
    return cancelled_;
  }

 private:
  Call() = default;

  grpc::Status run(std::function<void(Call&)> body) {
    try {
      body(*this);
      return grpc::Status::OK;
    } catch (...) {
      return to_status(to_error(std::current_exception()));
    }
  }

  template <typename Change>
  void update(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  void OnReadDone(bool ok) override {
    update([&] {
      reading_ = false;
      readable_ = readable_ && ok;
    });
  }

  void OnWriteDone(bool ok) override {
    update([&] {
      writing_ = false;
      cancelled_ = cancelled_ || !ok;
    });
  }

  void OnCancel() override {
    update([this] {
      cancelled_ = true;
      readable_ = false;
    });
  }

  void OnDone() override { delete this; }

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Request incoming_;
  bool readable_ = true;
  bool reading_ = false;
  bool writing_ = false;
  bool cancelled_ = false;
};

}  // namespace offstage::server
