// From the pictures of a lens's faces to its own.
#pragma once

#include <span>
#include <vector>

#include "renderer/frame/request.h"
#include "renderer/frame/result.h"
#include "renderer/sensor/lens_map.h"

namespace offstage::sensor {

// For one face. It has depth wherever `whole` has a position.
frame::Request request_for(const LensMap::Face& face, frame::Request whole);

// Colours are filtered. Everything else is of one surface: the nearest texel's, with the depth that its plane has on
// the pixel's own ray. With depth, `points` gets what each pixel sees, in OpenCV's axes, or 0.
outputs::Planes remap(const LensMap& map, const frame::Request& whole, std::span<const frame::Result> faces,
                      std::vector<glm::vec3>& points);

// Both have sRGB levels with straight alpha.
void lay_over(std::span<uint8_t> rgba, std::span<const uint8_t> opaque_background);

}  // namespace offstage::sensor
