// What came of one case.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "client/golden/compare.h"

namespace offstage::golden {

enum class Outcome : uint8_t {
  kPassed,
  kUpdated,  // The golden was written.
  kFailed,   // The pictures differ.
  kMissing,  // There is no golden.
  kError,    // The case could not be rendered, or its files could not be read.
  kOrphan,   // A golden that no job makes any more. It fails nothing.
};

struct CaseResult {
  std::string name;
  Outcome outcome = Outcome::kError;
  std::string message;
  std::vector<std::string> notes;  // Another adapter or driver, a provisional tolerance, the renderer's warnings.
  Comparison comparison;
  double seconds = 0;
  // PNG files for the report. They are empty where there is no such picture, and when the two are identical.
  std::string expected_png;
  std::string actual_png;
  std::string difference_png;

  bool ok() const { return outcome == Outcome::kPassed || outcome == Outcome::kUpdated || outcome == Outcome::kOrphan; }
};

// "passed", "updated", "orphan", "FAILED", "MISSING" or "ERROR".
const char* outcome_name(Outcome outcome);

CaseResult compare_case(std::string name, const Samples& expected, const Samples& actual, const Tolerance& tolerance);
CaseResult compare_case(std::string name, const Picture& expected, const Picture& actual, const Tolerance& tolerance);

// The outcome, name and message on one line, and each note on an indented one.
std::vector<std::string> lines_of(const CaseResult& result);
std::string describe(const CaseResult& result);

}  // namespace offstage::golden
