// OBJ, STL and PLY. Assimp reads the geometry of the first two, but it has no limits and overlooks damage, so their
// readers check the file first, and hand it on in a plain form.
#pragma once

#include <string_view>

#include "renderer/import/context.h"
#include "renderer/scene/model.h"

namespace offstage::import {

scene::Model read_obj(Context& context, std::string_view name, std::string_view bytes);
scene::Model read_ply(Context& context, std::string_view name, std::string_view bytes);
scene::Model read_stl(Context& context, std::string_view bytes);

}  // namespace offstage::import
