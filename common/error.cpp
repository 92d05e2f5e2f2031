#include "common/error.h"

namespace offstage {

std::string_view reason_name(Reason reason) {
  switch (reason) {
    case Reason::kInvalidJob:
      return "INVALID_JOB";
    case Reason::kInvalidAsset:
      return "INVALID_ASSET";
    case Reason::kUnsupportedExtension:
      return "UNSUPPORTED_EXTENSION";
    case Reason::kMissingAsset:
      return "MISSING_ASSET";
    case Reason::kLimitExceeded:
      return "LIMIT_EXCEEDED";
    case Reason::kFileAccess:
      return "FILE_ACCESS";
    case Reason::kAdapterNotFound:
      return "ADAPTER_NOT_FOUND";
    case Reason::kUnsupportedByAdapter:
      return "UNSUPPORTED_BY_ADAPTER";
    case Reason::kNoDisplay:
      return "NO_DISPLAY";
    case Reason::kOutOfMemory:
      return "OUT_OF_MEMORY";
    case Reason::kDeviceLost:
      return "DEVICE_LOST";
    case Reason::kRuleViolation:
      return "RULE_VIOLATION";
    case Reason::kCancelled:
      return "CANCELLED";
    case Reason::kUnavailable:
      return "UNAVAILABLE";
    case Reason::kQueueFull:
      return "QUEUE_FULL";
    case Reason::kStalled:
      return "STALLED";
    case Reason::kDeviceHung:
      return "DEVICE_HUNG";
    case Reason::kUnauthenticated:
      return "UNAUTHENTICATED";
    case Reason::kDeadlineExceeded:
      return "DEADLINE_EXCEEDED";
    case Reason::kInternal:
      break;
  }
  return "INTERNAL";
}

}  // namespace offstage
