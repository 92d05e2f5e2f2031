// --same-scale: one framing for all of a command's models.
#pragma once

#include <span>
#include <vector>

#include "offstage/v1/model.pb.h"

namespace offstage::cli {

struct Measured {
  v1::RenderJob* job = nullptr;
  std::vector<v1::ModelInfo> objects;
};

// What to inspect: the job before any scaling to a size, which would hide how large its models are.
v1::RenderJob at_true_size(v1::RenderJob job);

// Gives each job a box that holds any of them. Where they were to be scaled to a size, the largest gets that size.
void share_scale(std::span<const Measured> all);

}  // namespace offstage::cli
