// The environment as the picture's background.
#pragma once

#include "renderer/passes/canvas.h"

namespace offstage::passes {

// Fills whatever the opaque pass left uncovered, so that between them they write every sample.
void add_sky(const Stage& stage, const Canvas& canvas, const View& view);

}  // namespace offstage::passes
