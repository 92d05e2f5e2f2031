// What stands between any view, a batch's or a preview's, and the GPU.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "offstage/v1/job.pb.h"
#include "renderer/frame/renderer.h"
#include "server/job/field.h"
#include "server/load/quarantine.h"

namespace offstage::server {

// These throw for a sample count that the device lacks. The second looks at the job's own views too.
void check_samples(const v1::View& view, const Field& at, const gpu::DeviceInfo& device);
void check_samples(const v1::RenderJob& job, const gpu::DeviceInfo& device);

// One call's standing with the renderer.
struct GpuAccess {
  Quarantine& quarantine;
  uint64_t client = 0;
  std::function<bool()> cancelled;

  // For frames of the views with those view_key()s. Throws kDeviceHung if the first, at `view_index`, is in quarantine.
  frame::Caller caller(std::weak_ptr<const void> job, std::vector<std::string> view_keys, uint32_t view_index) const;
};

}  // namespace offstage::server
