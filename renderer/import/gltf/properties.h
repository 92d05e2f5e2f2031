// Where the numbers of a material or a light are in glTF's JSON. Reading them and animating them share these tables.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "renderer/import/json.h"
#include "renderer/scene/camera.h"
#include "renderer/scene/material.h"

namespace offstage::import::gltf {

struct Property {
  std::string_view pointer;  // From the material, texture transform or light, such as "normalTexture/scale".
  std::span<float> values;
  float low = 0;
  float high = 1;
};

// Each refers into its argument. A material's depend on its shading.
std::vector<Property> properties_of(scene::Material& material);
std::vector<Property> properties_of(scene::TextureRef& texture);
std::vector<Property> properties_of(scene::Light& light);

struct TextureProperty {
  std::string_view pointer;
  scene::Slot slot;
};
std::vector<TextureProperty> textures_of(scene::Shading shading);

// The value at the end of a pointer that passes only through objects.
Json follow(Json from, std::string_view pointer);

// Those that the JSON gives. One out of range takes the nearest value within it, as in other viewers.
void read_properties(const Json& json, std::span<const Property> properties);

}  // namespace offstage::import::gltf
