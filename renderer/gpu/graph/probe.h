// Finds out whether render passes really draw: a runtime may accept them and do nothing.
#pragma once

#include "renderer/gpu/options.h"

namespace offstage::gpu {

// Runs a tiny CLEAR and RESOLVE through the device's pass executor, and reads it back.
bool render_passes_work(Device& device);

}  // namespace offstage::gpu
