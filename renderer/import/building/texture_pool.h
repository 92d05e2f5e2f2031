// A model's pictures, for formats that keep apart what glTF packs into one texture.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "renderer/import/images.h"

namespace offstage::import {

// One channel of a texture.
struct TextureChannel {
  scene::TextureRef texture;
  std::size_t channel = 0;
  bool inverted = false;
};

class TexturePool {
 public:
  TexturePool(Context& context, scene::Model& model) : context_(context), images_(model.images) {}

  // Each loads a name once. A file that is missing is reported, with `owner` as what names it, and gives no texture.
  scene::TextureRef load(const std::string& name, const LazyText& owner);
  scene::TextureRef load(const std::string& name, std::string_view bytes);

  // Each takes a texture that may be absent. A base colour then gets a placeholder, and the others do nothing.
  void set_base_color(scene::Material& material, const scene::TextureRef& texture);
  void set_opacity(scene::Material& material, const TextureChannel& opacity);  // After the base colour.
  void set_roughness(scene::Material& material, const TextureChannel& roughness);
  void set_metallic(scene::Material& material, const TextureChannel& metallic);
  // A bump map should hold heights, but most exporters put the normal map there. Heights give a warning.
  void set_bump(scene::Material& material, const scene::TextureRef& texture, const LazyText& owner);

  // Its alpha if it has any, and else its red.
  TextureChannel opacity_in(const scene::TextureRef& texture);
  // Whether more than the edges of its holes are partly clear.
  bool is_veil(const TextureChannel& opacity);
  // Points `to` at a copy of its picture, or of a white one, with one channel taken from another.
  void pack(const TextureChannel& from, scene::TextureRef& to, std::size_t to_channel);

 private:
  struct Traits {
    bool grey = true;
    bool has_alpha = false;
    std::array<bool, 4> veils{};
  };

  const Traits& traits_of(int32_t image);
  int32_t add(scene::Image image);

  Context& context_;
  std::vector<scene::Image>& images_;
  std::map<std::string, int32_t> places_;
  // By image, since thousands of materials may share one.
  std::map<int32_t, Traits> traits_;
  std::map<std::tuple<int32_t, std::size_t, bool, int32_t, std::size_t>, int32_t> packed_;
};

// Scales coordinates whose v runs up, turns them anticlockwise by radians, and then moves them.
void set_uv_transform(scene::TextureRef& texture, const glm::dvec2& scale, double rotation, const glm::dvec2& offset);

// Of the GGX lobe that is as wide as a Blinn-Phong one (Walter and others, 2007).
float roughness_of_exponent(double exponent);

void empty_unused_images(scene::Model& model);

}  // namespace offstage::import
