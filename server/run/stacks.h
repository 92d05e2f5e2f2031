// The pixels of many views as one message of arrays.
#pragma once

#include <span>

#include "offstage/v1/frame.pb.h"
#include "renderer/sensor/capture.h"
#include "server/job/outputs.h"

namespace offstage::server {

// Adds each kind of output once. The views have one size.
void add_stacks(v1::Frame& frame, std::span<const OutputSpec> outputs, std::span<const sensor::Developed> views);

}  // namespace offstage::server
