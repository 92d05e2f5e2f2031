#include "renderer/import/xml/3mf_surfaces.h"

#include <fmt/format.h>

#include <charconv>

#include "common/error.h"
#include "renderer/import/building/nodes.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/named_files.h"
#include "renderer/import/names.h"
#include "renderer/import/text.h"

namespace offstage::import::three_mf {
namespace {

using pugi::xml_node;

std::vector<glm::vec4> colors_in(xml_node group, std::string_view attribute) {
  std::vector<glm::vec4> colors;
  for (const xml_node entry : group.children()) {
    const std::string_view text = xml::attribute(entry, attribute);
    const std::optional<glm::vec4> color = text.empty() ? plain_material().base_color : parse_color(text);
    if (!color)
      throw Error(Reason::kInvalidAsset, fmt::format("a colour is {}, but must be #RRGGBB or #RRGGBBAA", quote(text)));
    colors.push_back(*color);
  }
  return colors;
}

scene::Wrap wrap_of(std::string_view style) {
  return style == "mirror"                     ? scene::Wrap::kMirror
         : style == "clamp" || style == "none" ? scene::Wrap::kClamp
                                               : scene::Wrap::kRepeat;
}

template <typename Value>
const Value& entry_of(const std::vector<Value>& values, uint32_t place) {
  if (place < values.size()) return values[place];
  throw Error(Reason::kInvalidAsset,
              fmt::format("a triangle uses property {} of a group that has {}", place, values.size()));
}

}  // namespace

std::optional<glm::vec4> parse_color(std::string_view text) {
  text = trim(text);
  uint32_t levels = 0;
  const char* end = text.data() + text.size();
  if ((text.size() != 7 && text.size() != 9) || text[0] != '#' ||
      std::from_chars(text.data() + 1, end, levels, 16).ptr != end)
    return std::nullopt;
  if (text.size() == 7) levels = (levels << 8U) | 255U;
  const glm::vec4 srgb =
      glm::vec4(levels >> 24U, (levels >> 16U) & 255U, (levels >> 8U) & 255U, levels & 255U) / 255.0F;
  return glm::vec4(glm::vec3(vertex_color(srgb)), srgb.a > 0 ? srgb.a : 1);  // Some writers leave alpha at 0.
}

Surfaces::Surfaces(Context& context, xml_node resources, TexturePool& pool, scene::Model& model)
    : context_(context), pool_(pool), model_(model) {
  std::map<std::string_view, xml_node> textures;
  for (const xml_node resource : resources.children()) {
    if (xml::is(resource, "texture2d")) textures[xml::attribute(resource, "id")] = resource;
  }
  for (const xml_node resource : resources.children()) {
    const auto group = [&]() -> Group& { return groups_[xml::whole(resource, xml::attribute(resource, "id"))]; };
    if (xml::is(resource, "basematerials")) {
      group() = {.bases = true, .colors = colors_in(resource, "displaycolor")};
    } else if (xml::is(resource, "colorgroup")) {
      group() = {.colors = colors_in(resource, "color")};
    } else if (xml::is(resource, "texture2dgroup")) {
      group() = read_texture_group(resource, textures[xml::attribute(resource, "texid")]);
    } else if (xml::is(resource, "multiproperties")) {
      group() = read_layers(resource);
    } else if (!xml::is(resource, "object") && !xml::is(resource, "texture2d") &&
               resource.type() == pugi::node_element) {
      context.warn([&] { return fmt::format("the resource {} is ignored", quote(resource.name())); });
    }
  }
}

Surfaces::Group Surfaces::read_texture_group(xml_node group, xml_node texture) {
  const std::string path = normal_name("." + percent_decode(xml::attribute(texture, "path")));
  scene::TextureRef picture = pool_.load(path, [] { return "a texture group"; });
  picture.sampler = {.wrap_u = wrap_of(xml::attribute(texture, "tilestyleu")),
                     .wrap_v = wrap_of(xml::attribute(texture, "tilestylev"))};
  if (xml::attribute(texture, "filter") == "nearest") picture.sampler.magnify = scene::Filter::kNearest;
  scene::Material material = plain_material();
  pool_.set_base_color(material, picture);
  Group read{.material = add_material(context_, model_, material)};
  for (const xml_node entry : group.children()) {
    read.uvs.push_back(
        vertex_uv(xml::number(entry, xml::attribute(entry, "u")), xml::number(entry, xml::attribute(entry, "v"))));
  }
  return read;
}

Surfaces::Group Surfaces::read_layers(xml_node group) {
  context_.warn([] { return "of layered properties, only the top layer is shown"; });
  Group read;
  std::size_t layers = 0;
  for (std::string_view ids = xml::attribute(group, "pids"); !trim(ids).empty(); ++layers)
    read.layer = xml::whole(group, take_word(ids));
  for (const xml_node entry : group.children()) {
    std::string_view places = xml::attribute(entry, "pindices");
    for (std::size_t i = 1; i < layers; ++i) take_word(places);
    read.places.push_back(trim(places).empty() ? 0 : xml::whole(entry, take_word(places)));
  }
  return read;
}

std::optional<uint32_t> Surfaces::paint(uint32_t group, std::array<uint32_t, 3> places, std::span<Corner, 3> corners) {
  auto found = groups_.find(group);
  if (const std::optional<uint32_t> layer = found != groups_.end() ? found->second.layer : std::nullopt) {
    for (uint32_t& place : places) place = entry_of(found->second.places, place);
    found = groups_.find(*layer);
  }
  if (found == groups_.end()) return std::nullopt;
  const Group& values = found->second;
  if (values.bases) return material_of(entry_of(values.colors, places[0]));
  for (std::size_t i = 0; i < 3; ++i) {
    if (values.uvs.empty()) {
      corners[i].color = {glm::vec3(entry_of(values.colors, places[i])), 1};
    } else {
      corners[i].uvs[0] = entry_of(values.uvs, places[i]);
    }
  }
  return values.uvs.empty() ? material_of(glm::vec4(1)) : values.material;
}

}  // namespace offstage::import::three_mf
