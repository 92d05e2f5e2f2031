// The passes that draw Gaussian splats. Each adds nothing if none is in view.
#pragma once

#include <string>

#include "renderer/draw/canvas.h"

namespace offstage::splats {

// Blends them in sRGB levels, as they were trained, and lays the result over the canvas, unlit. With `glass_follows`,
// where they are solid they also get depth.
void add_colors(const passes::PassContext& context, const passes::Canvas& canvas, bool glass_follows);

// Goes on with the geometry pass, whose `defines` say what it writes, where a splat has an alpha of `cutoff`.
void add_outputs(const passes::PassContext& context, const plan::Pass& geometry, const std::string& defines,
                 float cutoff);

// Goes on with a pass that marks, in green, the samples where they show.
void add_coverage(const passes::PassContext& context, const plan::Pass& coverage);

}  // namespace offstage::splats
