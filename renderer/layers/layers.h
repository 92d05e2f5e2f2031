// Glass and blended triangles at standard quality. A ray from the camera meets them in order, shades each, and bends
// where they refract. One that gets through unbent ends on the canvas, so what is behind keeps all its samples.
//
// A ray goes through the centre of each pixel that has any. Where neighbours differ, one goes through each sample too.
#pragma once

#include "renderer/passes/film.h"
#include "renderer/passes/lighting.h"

namespace offstage::layers {

// The canvas is linear, and has all that is not a translucent triangle. At high quality it has only lines and points,
// and the film gets only their samples.
passes::Film add_layers(const passes::PassContext& context, const passes::Canvas& canvas,
                        const passes::Illumination& light, bool linear);

}  // namespace offstage::layers
