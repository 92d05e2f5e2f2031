#include "renderer/import/mesh_files/mtl.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <vector>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/images.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/named_files.h"
#include "renderer/import/names.h"

namespace offstage::import {
namespace {

using scene::Image;
using scene::Slot;

std::string describe(const MtlMaterial& source) {
  return fmt::format("the material {} of {}", quote(source.name), quote(source.library));
}

bool is_spectral(std::string_view arguments) { return take_word(arguments) == "spectral"; }

// What comes before white space and a "#" that may start a comment: any but one that numbers the name.
std::string uncommented(const std::string& name) {
  for (std::string_view rest = name; !take_word(rest).empty();) {
    const std::string_view next = trim(rest);
    if (next.starts_with('#') && next.find_first_of("0123456789") != 1)
      return name.substr(0, name.size() - rest.size());
  }
  return name;
}

// One number stands for all three. A spectrum is in a file of its own, and counts as absent.
std::optional<glm::vec3> numbers(const MtlMaterial& source, const std::string& keyword) {
  const auto found = source.statements.find(keyword);
  if (found == source.statements.end() || is_spectral(found->second)) return std::nullopt;
  std::string_view rest = without_comment(found->second);
  const bool xyz = rest.starts_with("xyz");
  if (xyz || rest.starts_with("-halo")) take_word(rest);
  glm::vec3 values(0);
  for (int i = 0; i < 3; ++i) {
    const std::string_view word = take_word(rest);
    const std::optional<double> number = i > 0 && word.empty() ? values[0] : parse_number(word);
    if (!number) {
      throw Error(Reason::kInvalidAsset,
                  fmt::format("{} has {} where {} needs a number", describe(source), quote(word), quote(keyword)));
    }
    values[i] = float_or_zero(*number);
  }
  constexpr glm::dmat3 kRgbFromXyz(3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314,
                                   0.0415560, 1.0572252);
  return glm::max(xyz ? floats_or_zero(kRgbFromXyz * glm::dvec3(values)) : values, 0.0F);
}

std::optional<float> share(const MtlMaterial& source, const std::string& keyword) {
  const auto values = numbers(source, keyword);
  return values ? std::optional(std::min(values->x, 1.0F)) : std::nullopt;
}

scene::Material read_factors(const MtlMaterial& source) {
  scene::Material material = plain_material();
  if (const auto diffuse = numbers(source, "kd")) material.base_color = {glm::min(*diffuse, 1.0F), 1};
  // Tr is 1 - d, except that some scanners write "Tr 1" for opaque.
  const float transparency = share(source, "tr").value_or(0);
  material.base_color.a = share(source, "d").value_or(transparency < 1 ? 1 - transparency : 1);
  if (material.base_color.a < 1) material.alpha_mode = scene::AlphaMode::kBlend;
  material.emissive = numbers(source, "ke").value_or(glm::vec3(0));
  material.metallic = share(source, "pm").value_or(0);
  // The GGX lobe as wide as this Blinn-Phong one (Walter and others, 2007).
  if (const auto exponent = numbers(source, "ns")) material.roughness = std::pow(2 / (exponent->x + 2), 0.25F);
  if (numbers(source, "ks") == glm::vec3(0)) material.roughness = 1;
  material.roughness = share(source, "pr").value_or(material.roughness);
  return material;
}

// The options "-s u v", "-o u v" and "-clamp on", for coordinates whose v has been turned to run down.
scene::TextureRef read_options(std::string_view arguments, std::size_t image) {
  scene::TextureRef texture{.image = static_cast<int32_t>(image)};
  while (!arguments.empty()) {
    const std::string_view option = take_word(arguments);
    std::string_view values = arguments;
    if (option == "-clamp" && take_word(values) == "on")
      texture.sampler.wrap_u = texture.sampler.wrap_v = scene::Wrap::kClamp;
    for (int i = 0; i < 2 && (option == "-s" || option == "-o"); ++i) {
      float& value = option == "-s" ? texture.scale[i] : texture.offset[i];
      value = float_or_zero(parse_number(take_word(values)).value_or(value));
    }
  }
  texture.offset.y = float_or_zero(1.0 - texture.scale.y - texture.offset.y);
  return texture;
}

// A copy, so that a large picture stays encoded in the model.
Image pixels_of(const Image& image) {
  return image.encoded.empty() ? image : decode_image({image.encoded, [&] { return image.label; }});
}

bool is_grey(const Image& image) {
  for (std::size_t i = 0; i < image.rgba.size(); i += 4) {
    if (std::abs(image.rgba[i] - image.rgba[i + 2]) > 8) return false;
  }
  return true;
}

bool has_alpha(const Image& image) {
  for (std::size_t i = 3; i < image.rgba.size(); i += 4) {
    if (image.rgba[i] < 255) return true;
  }
  return false;
}

// The decoded pictures of some materials, and their places in a material.
class Textures {
 public:
  Textures(Context& context, std::span<const MtlMaterial* const> sources, scene::Model& model)
      : context_(context), images_(model.images) {
    std::vector<EncodedImage> encoded;
    for (const MtlMaterial* source : sources) {
      for (const auto& [keyword, arguments] : source->statements) {
        if (!is_texture_statement(keyword)) continue;
        const std::string file = resolve_path(source->library, texture_path(arguments));
        const std::optional<std::string_view> bytes = context.find(file);
        if (!bytes) report_missing_texture(context, file, [&] { return describe(*source); });
        if (bytes && places_.emplace(file, encoded.size()).second)
          encoded.push_back({*bytes, [file] { return quote(file); }});
      }
    }
    images_ = load_images(context, encoded);
  }

  void apply(const MtlMaterial& source, scene::Material& material) {
    scene::TextureRef& base = material.texture(Slot::kBaseColor);
    if (source.statements.contains("map_kd")) {
      base = find(source, "map_kd");
      if (!base.present()) base.image = add(placeholder_image());
      material.base_color = {1, 1, 1, material.base_color.a};
    }
    if (const scene::TextureRef opacity = find(source, "map_d"); opacity.present()) {
      const auto [translucent, added] = translucent_.try_emplace(opacity.image);
      if (added) translucent->second = has_alpha(pixels_of(image_of(opacity)));
      pack(opacity, translucent->second ? 3 : 0, base, 3);
      if (material.alpha_mode == scene::AlphaMode::kOpaque) material.alpha_mode = scene::AlphaMode::kMask;
    }
    if (const scene::TextureRef roughness = find(source, "map_pr"); roughness.present()) {
      pack(roughness, 0, material.texture(Slot::kMetallicRoughness), 1);
      material.roughness = 1;
    }
    if (const scene::TextureRef metallic = find(source, "map_pm"); metallic.present()) {
      pack(metallic, 0, material.texture(Slot::kMetallicRoughness), 2);
      material.metallic = 1;
    }
    material.texture(Slot::kEmissive) = find(source, "map_ke");
    if (material.texture(Slot::kEmissive).present()) material.emissive = glm::vec3(1);
    // A bump map should hold heights, but most exporters put the normal map there.
    for (const char* keyword : {"bump", "map_bump", "norm"}) {
      const scene::TextureRef bump = find(source, keyword);
      if (!bump.present()) continue;
      const auto [grey, added] = grey_.try_emplace(bump.image);
      if (added) grey->second = is_grey(pixels_of(image_of(bump)));
      if (grey->second) {
        context_.warn([&] { return describe(source) + " has a height map, which is ignored"; });
      } else {
        material.texture(Slot::kNormal) = bump;
      }
    }
  }

 private:
  const Image& image_of(const scene::TextureRef& texture) const {
    return images_[static_cast<std::size_t>(texture.image)];
  }

  scene::TextureRef find(const MtlMaterial& source, const std::string& keyword) const {
    const auto statement = source.statements.find(keyword);
    if (statement == source.statements.end()) return {};
    const auto place = places_.find(resolve_path(source.library, texture_path(statement->second)));
    return place == places_.end() ? scene::TextureRef() : read_options(statement->second, place->second);
  }

  int32_t add(Image image) {
    admit_image(context_, {image.width, image.height});
    images_.push_back(std::move(image));
    return static_cast<int32_t>(images_.size() - 1);
  }

  // Points `to` at a copy of its picture, or of a white one, with one channel taken from another.
  void pack(const scene::TextureRef& from, std::size_t from_channel, scene::TextureRef& to, std::size_t to_channel) {
    if (from.image == to.image && from_channel == to_channel) return;
    const auto [known, added] = packed_.try_emplace({from.image, from_channel, to.image, to_channel});
    if (added) known->second = add(packed_image(from, from_channel, to, to_channel));
    if (!to.present()) to = from;
    to.image = known->second;
  }

  Image packed_image(const scene::TextureRef& from, std::size_t from_channel, const scene::TextureRef& to,
                     std::size_t to_channel) const {
    const Image source = pixels_of(image_of(from));
    Image packed = to.present() ? pixels_of(image_of(to)) : source;
    if (!to.present()) std::ranges::fill(packed.rgba, 255);
    for (std::size_t i = 0; i < packed.rgba.size() / 4; ++i) {
      const std::size_t x = i % packed.width * source.width / packed.width;
      const std::size_t y = i / packed.width * source.height / packed.height;
      packed.rgba[4 * i + to_channel] = source.rgba[4 * (y * source.width + x) + from_channel];
    }
    return packed;
  }

  Context& context_;
  std::vector<Image>& images_;
  std::map<std::string, std::size_t> places_;
  // By image, since thousands of materials may share one.
  std::map<int32_t, bool> grey_;
  std::map<int32_t, bool> translucent_;
  std::map<std::tuple<int32_t, std::size_t, int32_t, std::size_t>, int32_t> packed_;
};

void empty_unused_images(scene::Model& model) {
  std::set<int32_t> used;
  for (const scene::Material& material : model.materials) {
    for (const scene::TextureRef& texture : material.textures) used.insert(texture.image);
  }
  for (std::size_t i = 0; i < model.images.size(); ++i) {
    if (!used.contains(static_cast<int32_t>(i))) model.images[i] = {};
  }
}

}  // namespace

std::string statement_name(std::string_view rest) {
  rest = trim(rest);
  for (std::string_view after = rest; !take_word(after).empty();) {
    if (std::string_view next = after; take_word(next) == "#")
      return unescaped(rest.substr(0, rest.size() - after.size()));
  }
  return unescaped(rest);
}

// "red #old" may be a name, or a name and a comment. It is the second only where the first finds nothing.
const MtlMaterial* MaterialLibrary::find(const std::string& name) const {
  for (const std::string& key : {name, uncommented(name)}) {
    if (materials_.contains(key)) return &materials_.at(key);
  }
  return by_uncommented_.count(name) == 1 ? &materials_.at(by_uncommented_.find(name)->second) : nullptr;
}

void MaterialLibrary::add(const std::string& file) {
  if (!files_.insert(file).second) return;
  const std::optional<std::string_view> bytes = context_.find(file);
  if (!bytes) {
    context_.warn([&] { return fmt::format("the material library {} is missing", quote(file)); });
    return;
  }
  if (bytes->starts_with("\xFF\xFE") || bytes->starts_with("\xFE\xFF")) {
    throw Error(Reason::kInvalidAsset, fmt::format("{} is UTF-16 text: save it as UTF-8", quote(file)));
  }
  MtlMaterial* material = nullptr;
  for (std::string_view text = text_of(*bytes); !text.empty();) {
    std::string_view line = take_line(text);
    const std::string keyword = folded_name(take_word(line));
    line = trim(line);
    if (keyword == "newmtl") {
      const std::string name = statement_name(line);
      if (uncommented(name) != name && !materials_.contains(name)) by_uncommented_.emplace(uncommented(name), name);
      material = &(materials_[name] = {.library = file, .name = name});
    } else if (material != nullptr && !line.empty()) {
      material->statements[keyword] = line;
    }
  }
  if (material == nullptr) context_.warn([&] { return fmt::format("the material library {} is empty", quote(file)); });
}

void MaterialLibrary::supply(std::span<const std::string> names, scene::Model& model) {
  context_.spend(Resource::kBytes, names.size() * sizeof(scene::Material), [] { return "the materials"; });
  std::vector<const MtlMaterial*> sources;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    if (const MtlMaterial* source = find(statement_name(names[i]))) {
      sources.push_back(source);
      places.push_back(i);
    } else if (!materials_.empty()) {
      context_.warn([&] { return fmt::format("no material library has the material {}", quote(names[i])); });
    }
  }

  Textures textures(context_, sources, model);
  model.materials.assign(names.size(), plain_material());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const MtlMaterial& source = *sources[i];
    if (std::ranges::any_of(source.statements, [](const auto& entry) { return is_spectral(entry.second); })) {
      context_.warn([&] { return describe(source) + " gives a colour as a spectrum, which is ignored"; });
    }
    model.materials[places[i]] = read_factors(source);
    textures.apply(source, model.materials[places[i]]);
  }
  empty_unused_images(model);
}

}  // namespace offstage::import
