// Brings one frame's outputs back to main memory. It is used again for a later frame.
#pragma once

#include <array>
#include <cstdint>

#include "renderer/gpu/device/readback.h"
#include "renderer/gpu/graph/graph.h"
#include "renderer/passes/geometry.h"

namespace offstage::frame {

class OutputReader {
 public:
  void start_frame(const scene::Look& look);

  // In a pass that reads the product back.
  void record(gpu::CommandList& list, const gpu::Graph& graph, const passes::Product& product);

  // Once the frame has finished.
  void collect(outputs::Planes& planes) const;

 private:
  struct Copy {
    gpu::Readback readback;
    DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;  // Unknown where this frame has none.
  };

  std::array<Copy, outputs::kRows.size()> copies_;
  std::array<uint8_t, 4> background_{};
};

}  // namespace offstage::frame
