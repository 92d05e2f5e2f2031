// From a frame's pixels to the responses that carry it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "offstage/v1/service.pb.h"
#include "renderer/frame/result.h"
#include "renderer/gpu/options.h"
#include "server/job/job.h"
#include "server/job/limits.h"

namespace offstage::server {

v1::Adapter describe_adapter(const gpu::DeviceInfo& device, uint32_t index);
v1::FrameCamera describe_camera(const scene::Camera& camera, const glm::dvec3& target, v1::Camera::Axes axes);

// Adds the encoded outputs, camera, id table, adapter, statistics and warnings.
void complete_frame(v1::Frame& frame, const Job& job, const PlannedFrame& planned, const frame::Result& result,
                    const gpu::DeviceInfo& device);

// The frame and its parts, each with at most `message_bytes` of outputs and ids. A frame that fits is not copied.
std::vector<v1::RenderResponse> split_frame(v1::Frame frame, std::size_t message_bytes = kMessageBytes);

}  // namespace offstage::server
