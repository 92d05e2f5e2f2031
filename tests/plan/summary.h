// A plan's passes as lines of text, for tests to compare.
#pragma once

#include <string>
#include <vector>

#include "renderer/plan/report.h"

namespace offstage::test {

// "opaque: color CLEAR/RESOLVE, depth CLEAR/DISCARD", or "tone map (compute)". A RESOLVE that keeps its samples is
// "RESOLVE+PRESERVE". Stencil planes with NO_ACCESS are left out.
std::vector<std::string> summary(const plan::Report& report);

}  // namespace offstage::test
