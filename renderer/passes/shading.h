// The passes that shade meshes as they draw them.
#pragma once

#include "renderer/draw/canvas.h"
#include "renderer/passes/lighting.h"

namespace offstage::passes {

// Clears the canvas, and draws all that is opaque.
void add_opaque(const PassContext& context, const Canvas& canvas, const Illumination& light);

// Clears the canvas, and draws only the depth of the opaque triangles, to hide lines.
void add_depth(const PassContext& context, const Canvas& canvas);

// The opaque lines and points, which no bin has.
void add_lines(const PassContext& context, const Canvas& canvas, const Illumination& light);

// The translucent ones, from far to near.
void add_blended_lines(const PassContext& context, const Canvas& canvas, const Illumination& light);

// Blends the opaque cut-outs into the pixels that they cover in part. It follows all else that is opaque, and the sky.
void add_fringes(const PassContext& context, const Canvas& canvas, const Illumination& light);

}  // namespace offstage::passes
