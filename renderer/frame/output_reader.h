// Brings the outputs of one part of a frame back to main memory. It is used again for a later part.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "renderer/gpu/device/readback.h"
#include "renderer/gpu/graph/graph.h"
#include "renderer/passes/geometry.h"

namespace offstage::frame {

class OutputReader {
 public:
  // With a buffer, its products lie there from `offset` on, each in room_for() bytes.
  void start_part(const scene::Look& look, std::shared_ptr<const gpu::Buffer> buffer = nullptr, uint64_t offset = 0);
  static uint64_t room_for(const gpu::TextureDesc& desc);

  // In a pass that reads the product back. `tile` is where it lies in the picture, unless it is the whole.
  void record(gpu::CommandList& list, const gpu::Graph& graph, const passes::Product& product,
              const std::optional<gpu::Rect>& tile);

  // Once the part has finished. `planes` has the picture's size, and the tiles of earlier parts.
  void collect(outputs::Planes& planes) const;

 private:
  struct Copy {
    gpu::Readback readback;
    DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;  // Unknown where this part has none.
    std::optional<gpu::Rect> tile;
  };

  std::array<Copy, outputs::kRows.size()> copies_;
  std::array<uint8_t, 4> background_{};
  std::shared_ptr<const gpu::Buffer> buffer_;
  uint64_t offset_ = 0;
};

}  // namespace offstage::frame
