// Pictures with eight bits a channel: PNG, JPEG, WebP, KTX2, and the TGA, BMP, TIFF and GIF that come with OBJ files.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/import/context.h"
#include "renderer/scene/image.h"

namespace offstage::import {

struct ImageSize {
  uint32_t width = 0;
  uint32_t height = 0;

  uint64_t pixels() const { return uint64_t{width} * height; }
};

// Throws unless the size is within the limits, and counts its pixels against them.
void admit_image(Context& context, ImageSize size);

struct EncodedImage {
  std::string_view bytes;
  LazyText label;  // How messages name it.
};

// Checks every size against the limits, then decodes the small pictures on all cores. Large ones stay encoded.
std::vector<scene::Image> load_images(Context& context, std::span<const EncodedImage> images);

// Its size has been admitted.
scene::Image decode_image(const EncodedImage& image);

// What stands in for a missing base colour texture.
scene::Image placeholder_image();

// Throws, or warns if placeholders were asked for. `what` names the reference.
void report_missing_texture(Context& context, std::string_view file, const LazyText& what);

}  // namespace offstage::import
