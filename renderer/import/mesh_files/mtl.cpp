#include "renderer/import/mesh_files/mtl.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "common/error.h"
#include "renderer/import/building/texture_pool.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/named_files.h"
#include "renderer/import/names.h"

namespace offstage::import {
namespace {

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
  if (const auto exponent = numbers(source, "ns")) material.roughness = roughness_of_exponent(exponent->x);
  if (numbers(source, "ks") == glm::vec3(0)) material.roughness = 1;
  material.roughness = share(source, "pr").value_or(material.roughness);
  return material;
}

// The options "-s u v", "-o u v" and "-clamp on", for coordinates whose v has been turned to run down.
scene::TextureRef read_options(std::string_view arguments, scene::TextureRef texture) {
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

void add_textures(const MtlMaterial& source, TexturePool& pool, scene::Material& material) {
  const LazyText owner = [&] { return describe(source); };
  const auto find = [&](const std::string& keyword) {
    const auto statement = source.statements.find(keyword);
    if (statement == source.statements.end()) return scene::TextureRef();
    const scene::TextureRef texture = pool.load(resolve_path(source.library, texture_path(statement->second)), owner);
    return texture.present() ? read_options(statement->second, texture) : texture;
  };
  if (source.statements.contains("map_kd")) pool.set_base_color(material, find("map_kd"));
  pool.set_opacity(material, pool.opacity_in(find("map_d")));
  pool.set_roughness(material, {find("map_pr")});
  pool.set_metallic(material, {find("map_pm")});
  material.texture(Slot::kEmissive) = find("map_ke");
  if (material.texture(Slot::kEmissive).present()) material.emissive = glm::vec3(1);
  for (const char* keyword : {"bump", "map_bump", "norm"}) pool.set_bump(material, find(keyword), owner);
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

  TexturePool pool(context_, model);
  model.materials.assign(names.size(), plain_material());
  for (const std::string& name : names)
    model.material_names.push_back(name.empty() ? std::nullopt : std::optional(name));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const MtlMaterial& source = *sources[i];
    if (std::ranges::any_of(source.statements, [](const auto& entry) { return is_spectral(entry.second); })) {
      context_.warn([&] { return describe(source) + " gives a colour as a spectrum, which is ignored"; });
    }
    model.materials[places[i]] = read_factors(source);
    add_textures(source, pool, model.materials[places[i]]);
  }
  empty_unused_images(model);
}

}  // namespace offstage::import
