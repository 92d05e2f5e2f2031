// How a robot's links may move.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "renderer/import/xml/xml.h"
#include "renderer/scene/model.h"

namespace offstage::import::urdf {

// In the file's order. `nodes` has that of each link.
std::vector<scene::Joint> read_joints(Context& context, pugi::xml_node robot,
                                      const std::map<std::string_view, uint32_t>& nodes);

}  // namespace offstage::import::urdf
