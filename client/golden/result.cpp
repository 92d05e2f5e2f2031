#include "client/golden/result.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/text.h"

namespace offstage::golden {

const char* outcome_name(Outcome outcome) {
  switch (outcome) {
    case Outcome::kPassed:
      return "passed";
    case Outcome::kUpdated:
      return "updated";
    case Outcome::kOrphan:
      return "orphan";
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
  return compare_case(std::move(name), samples_of(expected), samples_of(actual), tolerance);
}

CaseResult compare_case(std::string name, const Samples& expected, const Samples& actual, const Tolerance& tolerance) {
  CaseResult result{.name = std::move(name), .comparison = compare(expected, actual, tolerance)};
  result.outcome = result.comparison.passed ? Outcome::kPassed : Outcome::kFailed;
  result.message = result.comparison.summary;
  if (result.comparison.same_size && result.comparison.largest_difference == 0) return result;
  result.expected_png = encode_png(picture_of(expected, expected));
  result.actual_png = encode_png(picture_of(actual, expected));
  if (result.comparison.same_size) result.difference_png = encode_png(difference_picture(expected, actual, tolerance));
  return result;
}

std::vector<std::string> lines_of(const CaseResult& result) {
  std::vector lines{printable(fmt::format("{:8}{}: {}", outcome_name(result.outcome), result.name, result.message))};
  for (const std::string& note : result.notes) lines.push_back("        " + printable(note));
  return lines;
}

std::string describe(const CaseResult& result) { return fmt::format("{}", fmt::join(lines_of(result), "\n")); }

}  // namespace offstage::golden
