// What the copies of a client and their calls share. Any number of threads may use it.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "client/lib/local_server.h"
#include "client/lib/options.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace offstage::client {

struct Failure {
  Error error;
  bool reported = false;  // By an Offstage server, and not by gRPC or a proxy.
};

// What a cancellation means when it was not the caller's.
inline Failure cut_short() { return {{Reason::kUnavailable, "the server, or a proxy before it, cut the call short"}}; }

class Connection {
 public:
  Connection(const std::string& address, ClientOptions options);
  Connection(std::shared_ptr<grpc::Channel> channel, ClientOptions options);
  explicit Connection(const LocalServerOptions& options);

  const ClientOptions& options() const { return options_; }
  const std::string& address() const { return address_; }  // Empty if the channel is the caller's.
  bool is_private() const { return server_ != nullptr; }

  std::shared_ptr<grpc::Channel> channel() const;
  // Later calls connect anew, so that a load balancer can choose another server. Running ones are not disturbed.
  void abandon(const std::shared_ptr<grpc::Channel>& channel);

  void authorize(grpc::ClientContext& context) const;

  // Whether an Offstage server has ever answered at this address.
  bool has_answered() const { return answered_; }
  void note_answer() { answered_ = true; }

  // Of a status that is not OK.
  Failure failure_of(const grpc::Status& status);

 private:
  Error unreported_error(const grpc::Status& status) const;

  ClientOptions options_;
  std::unique_ptr<LocalServer> server_;
  std::string token_;
  std::string address_;
  std::function<std::shared_ptr<grpc::Channel>()> open_;  // Empty if the channel is the caller's.
  mutable std::mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_;
  std::atomic<bool> answered_ = false;
};

}  // namespace offstage::client
