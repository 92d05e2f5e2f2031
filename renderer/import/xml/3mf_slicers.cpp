#include "renderer/import/xml/3mf_slicers.h"

#include <algorithm>
#include <vector>

#include "renderer/import/json.h"
#include "renderer/import/text.h"
#include "renderer/import/xml/3mf_surfaces.h"

namespace offstage::import::three_mf {
namespace {

using Colors = std::vector<std::optional<glm::vec4>>;

// From a line such as: ; extruder_colour = "";#FF8000
Colors prusa_colors(std::string_view config, std::string_view key) {
  while (!config.empty()) {
    std::string_view line = take_line(config);
    if (take_word(line) != ";" || take_word(line) != key || take_word(line) != "=") continue;
    Colors colors;
    for (std::size_t start = 0; start <= line.size();) {
      const std::size_t end = std::min(line.find(';', start), line.size());
      colors.push_back(parse_color(line.substr(start, end - start)));
      start = end + 1;
    }
    return colors;
  }
  return {};
}

Colors filament_colors(ZipFile& zip) {
  Colors colors;
  if (const auto config = zip.find("Metadata/Slic3r_PE.config")) {
    colors = prusa_colors(*config, "filament_colour");
    const Colors extruders = prusa_colors(*config, "extruder_colour");
    for (std::size_t i = 0; i < std::min(colors.size(), extruders.size()); ++i)
      colors[i] = extruders[i] ? extruders[i] : colors[i];
  } else if (const auto project = zip.find("Metadata/project_settings.config")) {
    const JsonDocument document(*project);
    for (const Json& color : document.root()["filament_colour"].items()) colors.push_back(parse_color(color.text()));
  }
  return colors;
}

PartSettings read_part(pugi::xml_node element, const Colors& filaments, PartSettings part) {
  const std::string_view subtype = xml::attribute(element, "subtype");
  part.printed = subtype.empty() || subtype == "normal_part";
  for (const pugi::xml_node entry : element.children("metadata")) {
    const std::string_view key = xml::attribute(entry, "key");
    const std::string_view value = xml::attribute(entry, "value");
    if (key == "name") part.name = value;
    if ((key == "volume_type" && value != "ModelPart") || (key == "modifier" && value == "1")) part.printed = false;
    // They count from 1, and 0 is its owner's.
    const uint32_t extruder = key == "extruder" ? xml::whole(entry, value) : 0;
    if (extruder > 0 && extruder <= filaments.size()) part.color = filaments[extruder - 1];
  }
  return part;
}

}  // namespace

std::map<uint32_t, ObjectSettings> read_slicer_settings(Context& context, ZipFile& zip) {
  std::map<uint32_t, ObjectSettings> objects;
  for (const std::string name : {"Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config"}) {
    if (!zip.entries().contains(name)) continue;
    within(name, [&] {
      const Colors filaments = filament_colors(zip);
      const xml::Document document(context, zip.inflate(name), "config");
      for (const pugi::xml_node element : document.root().children("object")) {
        const PartSettings whole =
            read_part(element, filaments, {.color = filaments.empty() ? std::nullopt : filaments.front()});
        ObjectSettings& object = objects[xml::whole(element, xml::attribute(element, "id"))] = {whole};
        for (const pugi::xml_node part : element.children("part"))
          object.components[xml::whole(part, xml::attribute(part, "id"))] = read_part(part, filaments, whole);
        for (const pugi::xml_node part : element.children("volume"))
          object.volumes[xml::whole(part, xml::attribute(part, "lastid"))] = read_part(part, filaments, whole);
      }
    });
  }
  return objects;
}

}  // namespace offstage::import::three_mf
