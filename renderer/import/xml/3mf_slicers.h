// What slicers keep beside a 3MF's model: names, filaments, and which shapes only steer the print.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "renderer/import/zip_file.h"

namespace offstage::import::three_mf {

struct PartSettings {
  std::string name;
  std::optional<glm::vec4> color;  // Of its filament.
  bool printed = true;             // Not a modifier, a blocker or a negative volume.
};

struct ObjectSettings : PartSettings {
  std::map<uint32_t, PartSettings> components;  // Bambu Studio's and OrcaSlicer's, by their objects' ids.
  std::map<uint32_t, PartSettings> volumes;     // PrusaSlicer's, by their last triangles.
};

// By the ids of the root model's objects.
std::map<uint32_t, ObjectSettings> read_slicer_settings(Context& context, ZipFile& zip);

}  // namespace offstage::import::three_mf
