#include "proto/status.h"

#include <grpcpp/support/status.h>

#include <new>

#include "offstage/v1/error.pb.h"
#include "proto/utf8.h"

namespace offstage {
namespace {

constexpr const char* kErrorInfoType = "type.googleapis.com/google.rpc.ErrorInfo";

// The message travels twice in the trailers, escaped, and clients drop trailers above 8 KiB.
constexpr std::size_t kMaxMessageBytes = 1500;

grpc::StatusCode status_code(Reason reason) {
  switch (reason) {
    case Reason::kInvalidJob:
    case Reason::kInvalidAsset:
    case Reason::kUnsupportedExtension:
    case Reason::kLimitExceeded:
      return grpc::StatusCode::INVALID_ARGUMENT;
    case Reason::kMissingAsset:
      return grpc::StatusCode::NOT_FOUND;
    case Reason::kAdapterNotFound:
    case Reason::kUnsupportedByAdapter:
    case Reason::kNoDisplay:
    case Reason::kDeviceHung:
      return grpc::StatusCode::FAILED_PRECONDITION;
    case Reason::kOutOfMemory:
    case Reason::kQueueFull:
      return grpc::StatusCode::RESOURCE_EXHAUSTED;
    case Reason::kDeviceLost:
    case Reason::kUnavailable:
      return grpc::StatusCode::UNAVAILABLE;
    case Reason::kStalled:
    case Reason::kDeadlineExceeded:
      return grpc::StatusCode::DEADLINE_EXCEEDED;
    case Reason::kUnauthenticated:
      return grpc::StatusCode::UNAUTHENTICATED;
    case Reason::kCancelled:
      return grpc::StatusCode::CANCELLED;
    default:
      return grpc::StatusCode::INTERNAL;
  }
}

}  // namespace

Reason reason_named(std::string_view name) {
  for (int value = 1;; ++value) {
    const auto reason = static_cast<Reason>(value);
    if (reason_name(reason) == name) return reason;
    if (reason_name(reason) == reason_name(Reason::kInternal)) return Reason::kInternal;  // Past the last.
  }
}

grpc::Status to_status(const Error& error) {
  v1::ErrorInfo info;
  info.set_reason(std::string(reason_name(error.reason())));
  info.set_domain("offstage");

  const grpc::StatusCode code = status_code(error.reason());
  v1::ErrorStatus status;
  status.set_code(code);
  // Replacement characters are longer than the bytes that they replace, hence the second pass.
  status.set_message(valid_utf8(valid_utf8(error.what()), kMaxMessageBytes));
  v1::ErrorDetail* detail = status.add_details();
  detail->set_type_url(kErrorInfoType);
  detail->set_value(info.SerializeAsString());
  return {code, status.message(), status.SerializeAsString()};
}

Error to_error(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Reason::kOutOfMemory, "there is not enough memory"};
  } catch (const std::exception& error) {
    return {Reason::kInternal, error.what()};
  } catch (...) {
    return {Reason::kInternal, "an unknown exception was thrown"};
  }
}

std::optional<Error> reported_error(const grpc::Status& status) {
  v1::ErrorStatus details;
  if (!details.ParseFromString(status.error_details())) return std::nullopt;
  for (const v1::ErrorDetail& detail : details.details()) {
    v1::ErrorInfo info;
    if (detail.type_url() == kErrorInfoType && info.ParseFromString(detail.value())) {
      return Error(reason_named(info.reason()), details.message());  // A proxy may replace the status's own.
    }
  }
  return std::nullopt;
}

}  // namespace offstage
