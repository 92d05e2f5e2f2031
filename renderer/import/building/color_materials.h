// A model's plain materials, one for each colour, for formats that give colours in place of materials.
#pragma once

#include <array>
#include <map>

#include "renderer/import/building/nodes.h"
#include "renderer/import/mesh_files/surfaces.h"

namespace offstage::import {

class ColorMaterials {
 public:
  ColorMaterials(Context& context, scene::Model& model) : context_(context), model_(model) {}

  uint32_t of(const glm::vec4& color) {
    const auto [known, added] = indices_.try_emplace({color.r, color.g, color.b, color.a});
    if (!added) return known->second;
    scene::Material material = plain_material();
    material.base_color = color;
    return known->second = add_material(context_, model_, material);
  }

 private:
  Context& context_;
  scene::Model& model_;
  std::map<std::array<float, 4>, uint32_t> indices_;
};

}  // namespace offstage::import
