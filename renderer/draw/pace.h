// How a frame is cut up, so that it takes bounded memory and other frames get in between its parts.
#pragma once

#include <cstdint>

namespace offstage::passes {

// The times are rough, and change no pixel.
struct Pace {
  double part_seconds = 0.15;
  double pixel_seconds = 0;  // For a lit pixel of four samples. Passes give their work as a multiple of that.
  double index_seconds = 0;
  double draw_seconds = 0;

  uint32_t band_samples = 1 << 20;  // The most that are sorted and shaded at once. Each takes 32 bytes.

  // A picture of more pixels than this squared is drawn in tiles of at most this side. It is a multiple of 8.
  uint32_t tile_side = 2048;

  bool slow_clears = false;  // Whether to clear a multisampled target costs more than to read another.
};

}  // namespace offstage::passes
