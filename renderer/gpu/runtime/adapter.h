// Which adapter a user's choice means.
#pragma once

#include <string>
#include <vector>

#include "renderer/gpu/options.h"

namespace offstage::gpu {

// `adapters` is best first. Throws kAdapterNotFound, listing them, if none fits.
uint32_t choose_adapter(const std::vector<AdapterInfo>& adapters, const std::string& choice);

}  // namespace offstage::gpu
