// Holds a decoder's output to everything that the renderer takes on trust: indices, counts, sizes, enumerations and
// finite numbers. Each function takes time in proportion to what it is given, and throws Malformed.
#pragma once

#include "renderer/import/import.h"

namespace offstage::sandbox {

void validate(const scene::Model& model, const import::Limits& limits);
void validate(const scene::Image& image, const import::Limits& limits);  // Decoded.
void validate(const scene::Panorama& panorama, const import::Limits& limits);

}  // namespace offstage::sandbox
