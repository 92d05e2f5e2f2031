#include "server/observe/call_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <random>
#include <utility>

#include "proto/sha256.h"
#include "proto/status.h"

namespace offstage::server {
namespace {

// Empty unless the header is "Bearer TOKEN", with that word in any letter case.
std::string bearer_token(const std::string& authorization) {
  constexpr std::string_view kScheme = "bearer ";
  const auto same = [](unsigned char given, char wanted) { return std::tolower(given) == wanted; };
  if (!std::ranges::equal(authorization.substr(0, kScheme.size()), kScheme, same)) return "";
  return authorization.substr(std::min(authorization.find_first_not_of(' ', kScheme.size()), authorization.size()));
}

// Whether the operator should hear of it. The others are the client's to put right.
bool is_own_fault(Reason reason) {
  return reason == Reason::kInternal || reason == Reason::kRuleViolation || reason == Reason::kOutOfMemory ||
         reason == Reason::kDeviceLost || reason == Reason::kDeviceHung;
}

}  // namespace

CallRecorder::CallRecorder(const std::string& token)
    : token_hash_(token.empty() ? "" : sha256(token)), id_prefix_(fmt::format("{:08x}", std::random_device()())) {}

CallRecord::CallRecord(CallRecorder& recorder, Origin origin, std::string kind)
    : recorder_(recorder),
      origin_(std::move(origin)),
      id_(fmt::format("{}-{}", recorder.id_prefix_, ++recorder.calls_)),
      kind_(std::move(kind)) {
  identity_ = {{"job", id_}, {"peer", origin_.peer}};
  if (const auto request = origin_.header("x-request-id")) identity_.push_back({"request", *request});
  if (const auto client = origin_.header("offstage-client")) identity_.push_back({"client", *client});
  if (!origin_.certificate.empty()) identity_.push_back({"certificate", origin_.certificate});
}

void CallRecord::run(const std::function<void()>& body) {
  try {
    check_token();
    body();
  } catch (...) {
    const Error error = to_error(std::current_exception());
    const Reason reason = error.reason();
    metrics().count_failure(reason);
    LogFields fields = with_identity(totals());
    fields.push_back({"reason", std::string(reason_name(reason))});
    fields.push_back({"error", error.what()});
    const auto write = is_own_fault(reason) ? log_error : reason == Reason::kUnauthenticated ? log_warning : log_info;
    write(kind_ + " failed", fields);
    throw;
  }
}

void CallRecord::log(std::string_view event, const LogFields& more) const {
  log_info(fmt::format("{} {}", kind_, event), with_identity(more));
}

LogFields CallRecord::totals() const { return {{"frames", frames_}, {"seconds", age().count()}}; }

// Hashes are compared, so the time taken says nothing of the token.
void CallRecord::check_token() const {
  if (recorder_.token_hash_.empty()) return;
  const std::string token = bearer_token(origin_.header("authorization").value_or(""));
  if (token.empty()) {
    throw Error(Reason::kUnauthenticated,
                "the server needs a token: give the client its token file, or send \"authorization: Bearer TOKEN\"");
  }
  if (sha256(token) != recorder_.token_hash_) throw Error(Reason::kUnauthenticated, "the token is not the server's");
}

LogFields CallRecord::with_identity(const LogFields& more) const {
  LogFields fields = identity_;
  fields.insert(fields.end(), more.begin(), more.end());
  return fields;
}

}  // namespace offstage::server
