// Whether a picture is shaded by visibility or forward.
#pragma once

#include "renderer/draw/pass_context.h"

namespace offstage::visibility {

// Whether it can be and, unless the user chose, whether that is the faster. `work` is passes::work_of() its shading.
bool is_chosen(const passes::PassContext& whole, double work, bool gathered);

}  // namespace offstage::visibility
