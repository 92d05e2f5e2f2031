// A finished frame in main memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "renderer/plan/report.h"

namespace offstage::frame {

struct Statistics {
  plan::Report plan;
  uint32_t draws = 0;  // Over all passes, like the triangles.
  uint64_t triangles = 0;
  uint32_t pieces_culled = 0;
  uint32_t gpu_allocations = 0;  // Resources and descriptor heaps made for this frame: 0 once warm.
  uint32_t pipelines_built = 0;
  double record_ms = 0;
  double direct_ms = 0;  // Time on each queue, from GPU timestamps.
  double compute_ms = 0;
};

// Rows run top to bottom, with no padding. An output that was not asked for is empty.
struct Result {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint8_t> color;       // sRGB RGBA with straight alpha.
  std::vector<float> linear_color;  // Exposed RGBA with straight alpha, before bloom, tone map and background.
  std::vector<float> depth;         // Metres along the view axis; 0 where nothing is hit.
  std::vector<float> normal;        // Unit XYZ in world space, without normal maps; 0 where nothing is hit.
  std::vector<uint32_t> id;         // 0 where nothing is hit.
  Statistics statistics;
  std::vector<std::string> warnings;
};

}  // namespace offstage::frame
