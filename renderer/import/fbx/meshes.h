// An FBX mesh with its skin and blend shapes.
#pragma once

#include <optional>
#include <vector>

#include "renderer/import/fbx/readers.h"

namespace offstage::import::fbx {

// Those that become its morph targets, in order.
std::vector<const ufbx_blend_channel*> blend_channels(const ufbx_mesh& mesh);

// The first, if it has bones.
const ufbx_skin_deformer* skin_of(const ufbx_mesh& mesh);

// With the node's materials. Its joints are the skin's clusters, and then the node itself.
std::optional<uint32_t> add_mesh(Context& context, const ufbx_node& node, Materials& materials, scene::Model& model);

}  // namespace offstage::import::fbx
