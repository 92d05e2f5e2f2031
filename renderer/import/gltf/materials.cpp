#include "renderer/import/gltf/materials.h"

#include <fmt/format.h>

#include <algorithm>

#include "renderer/import/gltf/properties.h"
#include "renderer/import/names.h"

namespace offstage::import::gltf {
namespace {

using scene::Filter;
using scene::MipFilter;
using scene::Slot;

scene::Wrap read_wrap(const Json& json) {
  switch (json.whole(10497)) {
    case 10497:
      return scene::Wrap::kRepeat;
    case 33071:
      return scene::Wrap::kClamp;
    case 33648:
      return scene::Wrap::kMirror;
    default:
      json.fail("it must be 10497, 33071 or 33648");
  }
}

// OpenGL's constants: NEAREST, LINEAR, then the same two with the nearest level, then with two levels blended.
std::pair<Filter, MipFilter> read_filter(const Json& json) {
  const uint64_t code = json.whole(9987);
  const Filter filter = code % 2 == 0 ? Filter::kNearest : Filter::kLinear;
  if (code == 9728 || code == 9729) return {filter, MipFilter::kNone};
  if (code == 9984 || code == 9985) return {filter, MipFilter::kNearest};
  if (code == 9986 || code == 9987) return {filter, MipFilter::kLinear};
  json.fail("it must be 9728, 9729, or from 9984 to 9987");
}

scene::Sampler read_sampler(const Json& json) {
  const auto [minify, mip] = read_filter(json["minFilter"]);
  return {.wrap_u = read_wrap(json["wrapS"]),
          .wrap_v = read_wrap(json["wrapT"]),
          .magnify = read_filter(json["magFilter"]).first,
          .minify = minify,
          .mip = mip};
}

scene::AlphaMode read_alpha_mode(const Json& json) {
  const std::string_view mode = json.text("OPAQUE");
  if (mode == "OPAQUE") return scene::AlphaMode::kOpaque;
  if (mode == "MASK") return scene::AlphaMode::kMask;
  if (mode == "BLEND") return scene::AlphaMode::kBlend;
  json.fail("it must be OPAQUE, MASK or BLEND");
}

uint64_t coordinate_set(const Json& info) {
  return info.extension("KHR_texture_transform")["texCoord"].whole(info["texCoord"].whole(0));
}

Json source_of(const Json& texture) {
  if (const Json webp = texture.extension("EXT_texture_webp")) return webp["source"];
  if (const Json basis = texture.extension("KHR_texture_basisu")) return basis["source"];
  return texture["source"];
}

}  // namespace

Materials::Materials(Document& document, scene::Model& model) : document_(document), model_(model) {
  const Json materials = document["materials"];
  document.spend(Resource::kBytes, materials.size() * sizeof(scene::Material), materials);
  model.materials.resize(materials.size());
  for (const Json& json : materials.items()) model.material_names.emplace_back(json["name"].text_if_any());
  model.images.resize(document["images"].size());
}

const MaterialUse& Materials::use(const Json& index) {
  const std::optional<uint32_t> key = index.optional_index_into(document_["materials"]);
  const auto [entry, added] = uses_.try_emplace(key);
  MaterialUse& use = entry->second;
  if (added && key) {
    use.index = *key;
    read(document_["materials"].at(*key), use);
  } else if (added) {
    use.index = static_cast<uint32_t>(model_.materials.size());
    model_.materials.emplace_back();
  }
  return use;
}

void Materials::read(const Json& json, MaterialUse& use) {
  scene::Material& material = model_.materials[use.index];
  if (json.extension("KHR_materials_unlit")) {
    material.shading = scene::Shading::kUnlit;
  } else if (json.extension("KHR_materials_pbrSpecularGlossiness")) {
    material.shading = scene::Shading::kSpecularGlossiness;
  }
  material.alpha_mode = read_alpha_mode(json["alphaMode"]);
  material.double_sided = json["doubleSided"].flag(false);
  read_properties(json, properties_of(material));
  for (const auto& [pointer, slot] : textures_of(material.shading)) {
    if (const Json info = follow(json, pointer)) read_texture(info, slot, material.texture(slot));
  }
  assign_uv_sets(json, material, use.uv_sources);

  if (json.extension("KHR_materials_anisotropy")) use.tangents_for = material.texture(Slot::kAnisotropy);
  for (const Slot slot : {Slot::kClearcoatNormal, Slot::kNormal}) {
    if (material.texture(slot).present()) use.tangents_for = material.texture(slot);
  }
}

void Materials::assign_uv_sets(const Json& json, scene::Material& material, UvSources& sources) {
  // The first sets keep their places. Higher ones then take what is free.
  for (const bool high : {false, true}) {
    for (const auto& [pointer, slot] : textures_of(material.shading)) {
      scene::TextureRef& texture = material.texture(slot);
      if (!texture.present()) continue;
      const Json info = follow(json, pointer);
      const std::optional<uint64_t> set = coordinate_set(info);
      if ((*set >= sources.size()) != high) continue;
      auto place = high ? std::ranges::find(sources, set) : sources.begin() + static_cast<std::ptrdiff_t>(*set);
      if (place == sources.end()) place = std::ranges::find(sources, std::optional<uint64_t>());
      if (place == sources.end()) {
        document_.warn(
            info, fmt::format("is left out: a material can use only {} sets of texture coordinates", sources.size()));
        texture = {};
      } else {
        *place = set;
        texture.uv_set = static_cast<uint32_t>(place - sources.begin());
      }
    }
  }
}

void Materials::read_texture(const Json& info, Slot slot, scene::TextureRef& texture) {
  const Json json = info["index"].element_of(document_["textures"]);
  const std::optional<uint32_t> image = source_of(json).optional_index_into(document_["images"]);
  if (!image) {
    document_.warn(json, "has no image that Offstage can read, and is left out");
    return;
  }
  if (!find_image(*image)) {
    if (slot != Slot::kBaseColor) return;
    model_.images[*image] = placeholder_image();
  }
  texture.image = static_cast<int32_t>(*image);
  if (json["sampler"]) texture.sampler = read_sampler(json["sampler"].element_of(document_["samplers"]));
  read_properties(info, properties_of(texture));
}

bool Materials::find_image(uint32_t index) {
  const auto [entry, added] = images_.try_emplace(index);
  if (!added) return entry->second.has_value();
  const Json json = document_["images"].at(index);
  const Json uri = json["uri"];
  const std::optional<std::string_view> bytes = uri ? document_.load(uri) : document_.view(json["bufferView"]);
  if (!bytes) {
    report_missing_texture(document_.context(), document_.file_name(uri), [&] { return uri.path(); });
    return false;
  }
  const std::string file = uri && !is_data_uri(uri.text()) ? fmt::format(" ({})", quote(document_.file_name(uri))) : "";
  entry->second = {*bytes, [json, file] { return json.path() + file; }};
  return true;
}

void Materials::load_images() {
  std::vector<uint32_t> indices;
  std::vector<EncodedImage> encoded;
  for (const auto& [index, image] : images_) {
    if (!image) continue;
    indices.push_back(index);
    encoded.push_back(*image);
  }
  std::vector<scene::Image> decoded = import::load_images(document_.context(), encoded);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Json json = document_["images"].at(indices[i]);
    const bool by_file = json["name"].text_if_any().empty() && json["uri"] && !is_data_uri(json["uri"].text());
    decoded[i].name = by_file ? document_.file_name(json["uri"]) : json["name"].text_if_any();
    model_.images[indices[i]] = std::move(decoded[i]);
  }
}

}  // namespace offstage::import::gltf
