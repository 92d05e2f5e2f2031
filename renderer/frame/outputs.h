// Brings one frame's outputs back to main memory. It is used again for a later frame.
#pragma once

#include <array>

#include "renderer/frame/compose.h"
#include "renderer/frame/result.h"
#include "renderer/gpu/device/readback.h"

namespace offstage::frame {

class OutputReader {
 public:
  void start_frame(const scene::Look& look);

  // Adds a pass that copies the products.
  void add_copies(gpu::Graph& graph, const Products& products, plan::Queue queue);

  // Once the frame has finished.
  void collect(Result& result) const;

 private:
  enum Output : uint8_t { kColor, kLinearColor, kDepth, kNormal, kId, kCount };

  std::array<gpu::Readback, kCount> readbacks_;
  std::array<DXGI_FORMAT, kCount> formats_{};  // Unknown where this frame has none.
  std::array<uint8_t, 4> background_{};
};

}  // namespace offstage::frame
