#include "client/golden/result.h"

#include <fmt/format.h>

namespace offstage::golden {

const char* outcome_name(Outcome outcome) {
  switch (outcome) {
    case Outcome::kPassed:
      return "passed";
    case Outcome::kUpdated:
      return "updated";
    case Outcome::kFailed:
      return "FAILED";
    case Outcome::kMissing:
      return "MISSING";
    case Outcome::kError:
      break;
  }
  return "ERROR";
}

CaseResult compare_case(std::string name, const Picture& expected, const Picture& actual, const Tolerance& tolerance) {
  CaseResult result{.name = std::move(name), .comparison = compare(expected, actual, tolerance)};
  result.outcome = result.comparison.passed ? Outcome::kPassed : Outcome::kFailed;
  result.message = result.comparison.summary;
  if (result.comparison.same_size && result.comparison.largest_difference == 0) return result;
  result.expected_png = encode_png(expected);
  result.actual_png = encode_png(actual);
  if (result.comparison.same_size) result.difference_png = encode_png(difference_picture(expected, actual, tolerance));
  return result;
}

std::string describe(const CaseResult& result) {
  std::string text = fmt::format("{:8}{}: {}", outcome_name(result.outcome), result.name, result.message);
  for (const std::string& note : result.notes) text += fmt::format("\n        {}", note);
  return text;
}

}  // namespace offstage::golden
