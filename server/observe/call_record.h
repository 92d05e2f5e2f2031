// What every call of the Offstage services passes first: the check of its token, and its place in the log and metrics.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "server/observe/log.h"
#include "server/observe/metrics.h"

namespace offstage::server {

// Any number of threads may use it.
class CallRecorder {
 public:
  // With no token, everybody is let in.
  explicit CallRecorder(const std::string& token);

  Metrics& metrics() { return metrics_; }

 private:
  friend class CallRecord;

  std::string token_hash_;
  std::string id_prefix_;  // Tells this process's ids from another's.
  std::atomic<uint64_t> calls_ = 0;
  Metrics metrics_;
};

// Who makes a call, by gRPC or by HTTP.
struct Origin {
  std::string peer;
  std::string certificate;  // Its common name, if it has one.
  std::function<std::optional<std::string>(const char* name)> header;

  // A client is a connection, unless a proxy or the client itself says otherwise. Never 0.
  uint64_t client() const { return std::hash<std::string>()(header("offstage-client").value_or(peer)) | 1U; }
};

// One call, which it must not outlive.
class CallRecord {
 public:
  // `kind` is for the log, such as "job".
  CallRecord(CallRecorder& recorder, Origin origin, std::string kind);

  const std::string& id() const { return id_; }  // For the response header "offstage-job-id".

  // Checks the token, and runs `body`. What either throws is logged and counted, and thrown on.
  void run(const std::function<void()>& body);

  // Logs `event` with the call's id, who made it, and these.
  void log(std::string_view event, const LogFields& more = {}) const;

  void count_frame() { ++frames_; }
  LogFields totals() const;
  Metrics::Seconds age() const { return std::chrono::steady_clock::now() - start_; }
  Metrics& metrics() const { return recorder_.metrics_; }

 private:
  void check_token() const;
  LogFields with_identity(const LogFields& more) const;

  CallRecorder& recorder_;
  Origin origin_;
  std::string id_;
  std::string kind_;
  LogFields identity_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  uint64_t frames_ = 0;
};

}  // namespace offstage::server
