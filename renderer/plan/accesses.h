// The planner's first half: which passes run, which merge, and how each attachment begins and ends.
#pragma once

#include <vector>

#include "renderer/plan/plan.h"

namespace offstage::plan {

// Batches of steps with their accesses, but with no barriers or waits yet.
std::vector<Batch> derive_accesses(const std::vector<Resource>& resources, const std::vector<Pass>& passes,
                                   double part_seconds);

}  // namespace offstage::plan
