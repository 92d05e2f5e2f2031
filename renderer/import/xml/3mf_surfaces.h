// The colours and textures that a 3MF's triangles point to.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "renderer/import/building/color_materials.h"
#include "renderer/import/building/mesh_builder.h"
#include "renderer/import/building/texture_pool.h"
#include "renderer/import/xml/xml.h"

namespace offstage::import::three_mf {

// "#RRGGBB" or "#RRGGBBAA", made linear.
std::optional<glm::vec4> parse_color(std::string_view text);

// Of one of the package's model files.
class Surfaces {
 public:
  Surfaces(Context& context, pugi::xml_node resources, TexturePool& pool, scene::Model& model);

  // Gives the corners the values at these places in a group, and returns their material. Nothing for no such group.
  std::optional<uint32_t> paint(uint32_t group, std::array<uint32_t, 3> places, std::span<Corner, 3> corners);

  uint32_t material_of(const glm::vec4& color) { return materials_.of(color); }

 private:
  struct Group {
    bool bases = false;  // So its colours are not mixed.
    std::vector<glm::vec4> colors;
    std::vector<glm::vec2> uvs;
    uint32_t material = 0;  // With those.
    // Of layered groups, the one that is shown, and each entry's place in it.
    std::optional<uint32_t> layer;
    std::vector<uint32_t> places;
  };

  Group read_texture_group(pugi::xml_node group, pugi::xml_node texture);
  Group read_layers(pugi::xml_node group);

  Context& context_;
  TexturePool& pool_;
  scene::Model& model_;
  std::map<uint32_t, Group> groups_;
  ColorMaterials materials_{context_, model_};
};

}  // namespace offstage::import::three_mf
