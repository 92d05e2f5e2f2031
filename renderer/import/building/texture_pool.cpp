#include "renderer/import/building/texture_pool.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"

namespace offstage::import {
namespace {

using scene::Image;
using scene::Slot;
using scene::TextureRef;

// A copy, so that a large picture stays encoded in the model.
Image pixels_of(const Image& image) {
  return image.encoded.empty() ? image : decode_image({image.encoded, [&] { return image.label; }});
}

}  // namespace

TextureRef TexturePool::load(const std::string& name, const LazyText& owner) {
  const std::optional<std::string_view> bytes = context_.find(name);
  if (bytes) return load(name, *bytes);
  report_missing_texture(context_, name, owner);
  return {};
}

TextureRef TexturePool::load(const std::string& name, std::string_view bytes) {
  const auto [place, added] = places_.try_emplace(name, static_cast<int32_t>(images_.size()));
  if (added)
    images_.push_back(
        std::move(load_images(context_, std::array{EncodedImage{bytes, [&] { return quote(name); }}}).front()));
  images_[place->second].name = name;
  return {.image = place->second};
}

void TexturePool::set_base_color(scene::Material& material, const TextureRef& texture) {
  material.texture(Slot::kBaseColor) = texture.present() ? texture : TextureRef{.image = add(placeholder_image())};
  material.base_color = {1, 1, 1, material.base_color.a};
}

void TexturePool::set_opacity(scene::Material& material, const TextureChannel& opacity) {
  if (!opacity.texture.present()) return;
  pack(opacity, material.texture(Slot::kBaseColor), 3);
  if (material.alpha_mode == scene::AlphaMode::kOpaque) material.alpha_mode = scene::AlphaMode::kMask;
}

void TexturePool::set_roughness(scene::Material& material, const TextureChannel& roughness) {
  if (!roughness.texture.present()) return;
  pack(roughness, material.texture(Slot::kMetallicRoughness), 1);
  material.roughness = 1;
}

void TexturePool::set_metallic(scene::Material& material, const TextureChannel& metallic) {
  if (!metallic.texture.present()) return;
  pack(metallic, material.texture(Slot::kMetallicRoughness), 2);
  material.metallic = 1;
}

void TexturePool::set_bump(scene::Material& material, const TextureRef& texture, const LazyText& owner) {
  if (!texture.present()) return;
  if (traits_of(texture.image).grey)
    return context_.warn([&] { return owner() + " has a height map, which is ignored"; });
  material.texture(Slot::kNormal) = texture;
}

TextureChannel TexturePool::opacity_in(const TextureRef& texture) {
  return {texture, texture.present() && traits_of(texture.image).has_alpha ? 3U : 0U};
}

bool TexturePool::is_veil(const TextureChannel& opacity) {
  return opacity.texture.present() && traits_of(opacity.texture.image).veils[opacity.channel];
}

void TexturePool::pack(const TextureChannel& from, TextureRef& to, std::size_t to_channel) {
  const bool in_place = from.channel == to_channel && !from.inverted;
  if (from.texture.image == to.image && in_place) return;
  const auto [known, added] =
      packed_.try_emplace({from.texture.image, from.channel, from.inverted, to.image, to_channel});
  if (added) {
    const Image source = pixels_of(images_[from.texture.image]);
    Image packed = to.present() ? pixels_of(images_[to.image]) : source;
    if (!to.present()) std::ranges::fill(packed.rgba, 255);
    for (std::size_t i = 0; i < packed.rgba.size() / 4; ++i) {
      const std::size_t x = i % packed.width * source.width / packed.width;
      const std::size_t y = i / packed.width * source.height / packed.height;
      packed.rgba[(4 * i) + to_channel] =
          source.rgba[(4 * (y * source.width + x)) + from.channel] ^ (from.inverted ? 255 : 0);
    }
    packed.name = images_[to.present() ? to.image : from.texture.image].name;
    known->second = add(std::move(packed));
  }
  if (!to.present()) to = from.texture;
  to.image = known->second;
}

const TexturePool::Traits& TexturePool::traits_of(int32_t image) {
  const auto [known, added] = traits_.try_emplace(image);
  Traits& traits = known->second;
  if (!added) return traits;
  const std::vector<uint8_t> rgba = pixels_of(images_[image]).rgba;
  std::array<std::size_t, 4> between{};
  for (std::size_t i = 0; i < rgba.size(); i += 4) {
    traits.grey = traits.grey && std::abs(rgba[i] - rgba[i + 2]) <= 8;
    traits.has_alpha = traits.has_alpha || rgba[i + 3] < 255;
    for (std::size_t c = 0; c < 4; ++c) between[c] += rgba[i + c] > 16 && rgba[i + c] < 240 ? 1 : 0;
  }
  for (std::size_t c = 0; c < 4; ++c) traits.veils[c] = between[c] > rgba.size() / 4 / 10;
  return traits;
}

int32_t TexturePool::add(Image image) {
  admit_image(context_, {image.width, image.height});
  images_.push_back(std::move(image));
  return static_cast<int32_t>(images_.size() - 1);
}

void set_uv_transform(TextureRef& texture, const glm::dvec2& scale, double rotation, const glm::dvec2& offset) {
  texture.scale = {float_or_zero(scale.x), float_or_zero(scale.y)};
  texture.rotation = float_or_zero(rotation);
  texture.offset = {float_or_zero(offset.x - (std::sin(rotation) * scale.y)),
                    float_or_zero(1 - offset.y - (std::cos(rotation) * scale.y))};
}

float roughness_of_exponent(double exponent) {
  return std::pow(2 / (std::max(float_or_zero(exponent), 0.0F) + 2), 0.25F);
}

void empty_unused_images(scene::Model& model) {
  std::set<int32_t> used;
  for (const scene::Material& material : model.materials) {
    for (const TextureRef& texture : material.textures) used.insert(texture.image);
  }
  for (std::size_t i = 0; i < model.images.size(); ++i) {
    if (!used.contains(static_cast<int32_t>(i))) model.images[i] = {};
  }
}

}  // namespace offstage::import
