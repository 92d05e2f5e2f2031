// The one way that anything in Offstage reports failure.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace offstage {

// Why something failed. The names, as reason_name() spells them, are part of the API.
enum class Reason {
  kInternal,
  kInvalidJob,            // A field of the job, or an option, is wrong.
  kInvalidAsset,          // A model, image or environment is damaged or breaks its format.
  kUnsupportedExtension,  // A model requires something that Offstage cannot read.
  kMissingAsset,          // A file that a job or a model names is not there.
  kLimitExceeded,
  kFileAccess,
  kAdapterNotFound,
  kUnsupportedByAdapter,  // The adapter or its runtime cannot do what was asked.
  kNoDisplay,
  kOutOfMemory,
  kDeviceLost,
  kRuleViolation,  // Checked mode caught a misuse of Direct3D 12.
  kCancelled,
  kUnavailable,  // A client cannot start or reach its server, or the server is stopping.
  kQueueFull,    // The server has no room for the job at present.
  kStalled,      // The client kept the server waiting for too long.
  kDeviceHung,   // The GPU never finished one of this job's frames.
  kUnauthenticated,
  kDeadlineExceeded,
};

// "INVALID_JOB" and so on.
std::string_view reason_name(Reason reason);

class Error : public std::runtime_error {
 public:
  // The message names the field or object, its value, and the limit or remedy.
  Error(Reason reason, const std::string& message) : std::runtime_error(message), reason_(reason) {}

  Reason reason() const { return reason_; }

 private:
  Reason reason_;
};

// Runs `body`, putting "PLACE: " before the message of any Error.
template <typename Body>
decltype(auto) within(std::string_view place, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    throw Error(error.reason(), std::string(place) + ": " + error.what());
  }
}

}  // namespace offstage
