// A finished frame in main memory.
#pragma once

#include <cstdint>
#include <memory>

#include "renderer/outputs/table.h"
#include "renderer/plan/report.h"

namespace offstage::frame {

struct Statistics {
  plan::Report plan;
  uint32_t draws = 0;  // Over all passes, like the triangles.
  uint64_t triangles = 0;
  uint32_t pieces_culled = 0;
  uint32_t parts = 0;            // Submitted one by one.
  uint32_t together = 1;         // Frames in its submission, which share the times below.
  uint32_t gpu_allocations = 0;  // Resources and descriptor heaps made for this frame: 0 once warm.
  uint64_t scene_bytes = 0;      // Of instances, materials and deformed vertices that had to be sent.
  uint32_t pipelines_built = 0;
  double record_ms = 0;
  double direct_ms = 0;  // Time on each queue, from GPU timestamps.
  double compute_ms = 0;
};

struct Result : outputs::Planes {
  Statistics statistics;
  std::shared_ptr<void> room;  // Keeps memory reserved for encoding it, until it is dropped.
};

}  // namespace offstage::frame
