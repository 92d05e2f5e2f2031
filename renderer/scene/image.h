// Decoded pictures. Rows run top to bottom, with no padding.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace offstage::scene {

// Eight bits a channel, straight alpha. Whether the colour is sRGB or linear depends on the material slot that uses it.
struct Image {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint8_t> rgba;
  // In place of `rgba`, for a large picture: its file, which is decoded only as finely as a frame can show it.
  std::string encoded;
  std::string label;  // How messages name that file.
  std::string name;   // The model's own for it, or its file's.

  bool empty() const { return rgba.empty() && encoded.empty(); }
  bool large() const { return uint64_t{width} * height > 512 * 512; }
};

// An equirectangular environment: linear radiance, finite and not negative, three floats a pixel.
struct Panorama {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<float> rgb;
};

}  // namespace offstage::scene
