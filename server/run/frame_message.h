// From a frame's pixels to the responses that carry it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "offstage/v1/service.pb.h"
#include "renderer/gpu/options.h"
#include "renderer/sensor/capture.h"
#include "server/job/job.h"
#include "server/job/limits.h"

namespace offstage::server {

v1::Adapter describe_adapter(const gpu::DeviceInfo& device, uint32_t index);
void add_statistics(v1::Statistics& out, const frame::Statistics& statistics, bool native);
void bound_warnings(v1::Frame& frame);  // Keeps the frame's own message small, since warnings are not split into parts.

// Adds the encoded outputs, camera, id table, adapter, statistics and warnings.
void complete_frame(v1::Frame& frame, const Job& job, const PlannedFrame& planned, const sensor::Developed& result,
                    const gpu::DeviceInfo& device);

// The frame and its parts, each with at most `message_bytes` of outputs and ids. A frame that fits is not copied.
std::vector<v1::RenderResponse> split_frame(v1::Frame frame, std::size_t message_bytes = kMessageBytes);

}  // namespace offstage::server
