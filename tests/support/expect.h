// Assertions on vectors and on errors.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "common/error.h"
#include "renderer/scene/math.h"

namespace offstage::test {

// EXPECT_TRUE(within(actual, expected, tolerance)): no component differs by more, and none is NaN.
testing::AssertionResult within(const glm::dvec3& actual, const glm::dvec3& expected, double tolerance);
testing::AssertionResult within4(const glm::dvec4& actual, const glm::dvec4& expected, double tolerance);

// EXPECT_TRUE(fails([&] { ... }, reason, "words of the message"))
testing::AssertionResult fails(const std::function<void()>& action, Reason reason, std::string_view words);

}  // namespace offstage::test
