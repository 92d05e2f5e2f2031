// How work that has lost its call stops.
#pragma once

#include <chrono>

#include "common/error.h"

namespace offstage {

// How often a wait that nothing else would wake asks whether its call is cancelled.
inline constexpr std::chrono::milliseconds kCancellationCheck{50};

inline Error cancellation() { return {Reason::kCancelled, "the call was cancelled"}; }

}  // namespace offstage
