// A folder of golden pictures:
//
//   NAME.png                   the common golden
//   NAME.KIND.FORMAT           that of another output, such as NAME.depth.npy
//   NAME.check.json            tolerances, and what made each picture
//   adapters/KEY/NAME.png      one adapter's own golden, which overrides the common one
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "client/golden/result.h"

namespace offstage::golden {

// What rendered a picture.
struct Provenance {
  std::string adapter;  // Its name, as the device gives it.
  std::string driver;
  std::string runtime;
  std::string release;  // Offstage's.
};

// "warp", "lavapipe", or the name in lower case with hyphens, such as "nvidia-h200". It comes from the device's own
// name and from nothing else, so no other rasteriser's pictures can be filed as WARP's.
std::string adapter_key(std::string_view adapter_name);

// For WARP against a golden that another adapter made, in each figure where the case's own tolerance is tighter.
// It comes from a hardware GPU's differences, which docs/windows.md lists.
inline constexpr Tolerance kProvisionalWarpTolerance{.channel = 8, .failing_share = 0.001, .streak = 8};

enum class Mode : uint8_t {
  kCheck,
  // Writes the goldens that fail or are missing. A common golden that another adapter made is kept, and this adapter
  // gets its own.
  kUpdate,
  // Also gives this adapter its own golden where it passes against another's.
  kRecordAdapter,
};

struct Store {
  std::filesystem::path folder;
  Provenance provenance;  // Of the pictures to be checked.
  Mode mode = Mode::kCheck;
  // Where a failed case leaves NAME.expected.png, NAME.actual.png and NAME.difference.png. One that passes removes
  // them. If empty, nothing is left.
  std::filesystem::path failures;
  Tolerance tolerance;  // For whatever NAME.check.json leaves out. A new one records it.
};

// A file that is damaged or cannot be written gives Outcome::kError; nothing is thrown for it.
CaseResult check(const Store& store, const std::string& name, const Picture& actual);

// An output other than the case's picture.
struct OutputFile {
  std::string name;  // KIND.FORMAT, such as "depth.npy".
  std::string_view bytes;
  Tolerance tolerance;  // For whatever NAME.check.json leaves out.
};

// The result is named as the golden is.
CaseResult check(const Store& store, const std::string& name, const OutputFile& actual);

}  // namespace offstage::golden
