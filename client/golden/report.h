// Results for people and for CI systems.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "client/golden/result.h"

namespace offstage::golden {

// Such as "12 cases: 11 passed, 1 failed". Orphans are not cases, and are counted after them.
std::string tally(std::span<const CaseResult> results);

std::string junit_xml(std::string_view suite, std::span<const CaseResult> results);

// One page that loads nothing, with failures first: expected, actual, difference, and a slider between the first two.
std::string html_report(std::string_view title, std::string_view subtitle, std::span<const CaseResult> results);

}  // namespace offstage::golden
