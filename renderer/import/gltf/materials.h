// A glTF's materials and images. Only those that a primitive uses are read, so a fault in another does no harm.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "renderer/import/gltf/document.h"
#include "renderer/import/images.h"
#include "renderer/scene/model.h"

namespace offstage::import::gltf {

// For each of the renderer's sets of texture coordinates, the n of the TEXCOORD_n that fills it, if it is used.
using UvSources = std::array<std::optional<uint64_t>, scene::kUvSets>;

// What a material asks of the primitives that use it.
struct MaterialUse {
  uint32_t index = 0;
  UvSources uv_sources;
  std::optional<scene::TextureRef> tangents_for;
};

class Materials {
 public:
  Materials(Document& document, scene::Model& model);

  // Reads the material with that index, once. No index means glTF's default material.
  const MaterialUse& use(const Json& index);

  // Those of the materials used so far.
  void load_images();

 private:
  void read(const Json& json, MaterialUse& use);
  void assign_uv_sets(const Json& json, scene::Material& material, UvSources& sources);
  void read_texture(const Json& info, scene::Slot slot, scene::TextureRef& texture);
  bool find_image(uint32_t index);

  Document& document_;
  scene::Model& model_;
  std::map<std::optional<uint32_t>, MaterialUse> uses_;
  std::map<uint32_t, std::optional<EncodedImage>> images_;  // Nothing for one whose file is missing.
};

}  // namespace offstage::import::gltf
