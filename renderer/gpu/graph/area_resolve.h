// RESOLVE over a pass's area alone, where passes are lowered. ResolveSubresource takes whole textures, and vkd3d's
// ResolveSubresourceRegion does nothing, so this draws the averages.
#pragma once

#include <functional>

#include "renderer/gpu/device/command_list.h"

namespace offstage::gpu {

// Whether the pass resolves, and leaves out enough of its targets to be worth a draw.
bool gains_from_area_resolve(const RenderPass& pass);

// Runs the pass, and leaves every resource in the state that its own RESOLVE would.
void run_with_area_resolve(CommandList& list, const RenderPass& pass, const std::function<void()>& draw);

}  // namespace offstage::gpu
