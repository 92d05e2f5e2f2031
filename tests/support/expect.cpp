#include "tests/support/expect.h"

#include <fmt/format.h>

#include <glm/vector_relational.hpp>

namespace offstage::test {
namespace {

std::string text(const glm::dvec4& vector, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += fmt::format("{}{:.9g}", i == 0 ? "(" : ", ", vector[i]);
  return result + ")";
}

testing::AssertionResult compare(const glm::dvec4& actual, const glm::dvec4& expected, double tolerance, int count) {
  const bool close = glm::all(glm::lessThanEqual(glm::abs(actual - expected), glm::dvec4(tolerance)));
  return testing::AssertionResult(close) << fmt::format("{} is {}within {} of {}", text(actual, count),
                                                        close ? "" : "not ", tolerance, text(expected, count));
}

}  // namespace

testing::AssertionResult within(const glm::dvec3& actual, const glm::dvec3& expected, double tolerance) {
  return compare({actual, 0}, {expected, 0}, tolerance, 3);
}

testing::AssertionResult within4(const glm::dvec4& actual, const glm::dvec4& expected, double tolerance) {
  return compare(actual, expected, tolerance, 4);
}

testing::AssertionResult fails(const std::function<void()>& action, Reason reason, std::string_view words) {
  try {
    action();
  } catch (const Error& error) {
    const bool fits = error.reason() == reason && std::string_view(error.what()).find(words) != std::string_view::npos;
    return testing::AssertionResult(fits) << "it threw " << reason_name(error.reason()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "it threw nothing";
}

}  // namespace offstage::test
