// glTF 2.0, as .gltf or .glb.
#pragma once

#include <string_view>

#include "renderer/import/context.h"
#include "renderer/scene/model.h"

namespace offstage::import::gltf {

scene::Model read(Context& context, std::string_view name, std::string_view bytes);

}  // namespace offstage::import::gltf
