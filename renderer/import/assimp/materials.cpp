#include "renderer/import/assimp/materials.h"

#include <fmt/format.h>

#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"

namespace offstage::import::assimp {
namespace {

using scene::Slot;

scene::Wrap wrap_of(aiTextureMapMode mode) {
  if (mode == aiTextureMapMode_Mirror) return scene::Wrap::kMirror;
  return mode == aiTextureMapMode_Clamp || mode == aiTextureMapMode_Decal ? scene::Wrap::kClamp : scene::Wrap::kRepeat;
}

template <typename Value>
Value value_of(const aiMaterial& source, Value otherwise, const char* key, unsigned type, unsigned index) {
  source.Get(key, type, index, otherwise);
  return otherwise;
}

glm::vec3 color_of(const aiMaterial& source, float otherwise, const char* key, unsigned type, unsigned index) {
  const aiColor3D color = value_of(source, aiColor3D(otherwise), key, type, index);
  return {color.r, color.g, color.b};
}

}  // namespace

std::optional<std::string> name_of(const aiMaterial& source) {
  const std::string name = value_of(source, aiString(), AI_MATKEY_NAME).C_Str();
  return name == AI_DEFAULT_MATERIAL_NAME || name == "%%%DEFAULT" ? std::nullopt : std::optional(name);
}

scene::Material read_material(Context& context, std::string_view name, const aiScene& file, const aiMaterial& source,
                              TexturePool& pool) {
  scene::Material material = plain_material();
  const std::optional<std::string> title = name_of(source);
  if (!title) return material;
  const LazyText owner = [&] { return "the material " + quote(*title); };
  const auto load = [&](aiTextureType type) {
    aiString path;
    unsigned set = 0;
    std::array<aiTextureMapMode, 3> modes{};
    if (source.GetTexture(type, 0, &path, nullptr, &set, nullptr, nullptr, modes.data()) != AI_SUCCESS ||
        path.length == 0)
      return scene::TextureRef();
    const aiTexture* embedded = file.GetEmbeddedTexture(path.C_Str());
    scene::TextureRef texture =
        embedded != nullptr && embedded->mHeight == 0
            ? pool.load(path.C_Str(),
                        std::string_view(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth))
            : pool.load(context.locate(name, path.C_Str()), owner);
    texture.uv_set = set == 1 ? 1 : 0;
    texture.sampler = {.wrap_u = wrap_of(modes[0]), .wrap_v = wrap_of(modes[1])};
    const aiUVTransform moved = value_of(source, aiUVTransform(), AI_MATKEY_UVTRANSFORM(type, 0));
    set_uv_transform(texture, {moved.mScaling.x, moved.mScaling.y}, moved.mRotation,
                     {moved.mTranslation.x, moved.mTranslation.y});
    return texture;
  };

  // Several exporters write 0 for opaque.
  const float opacity = value_of(source, 1.0F, AI_MATKEY_OPACITY);
  material.base_color = {color_of(source, 0.5F, AI_MATKEY_COLOR_DIFFUSE), opacity > 0 ? opacity : 1};
  material.emissive = color_of(source, 0, AI_MATKEY_COLOR_EMISSIVE);
  const int shading = value_of(source, 0, AI_MATKEY_SHADING_MODEL);
  const float exponent = value_of(source, 0.0F, AI_MATKEY_SHININESS);
  const bool shines =
      shading == aiShadingMode_Phong || shading == aiShadingMode_Blinn || shading == aiShadingMode_CookTorrance;
  if (shines && exponent > 1) material.roughness = roughness_of_exponent(exponent);

  if (source.GetTextureCount(aiTextureType_DIFFUSE) > 0) pool.set_base_color(material, load(aiTextureType_DIFFUSE));
  const TextureChannel clear = pool.opacity_in(load(aiTextureType_OPACITY));
  if (clear.channel == 3 || clear.texture.image != material.texture(Slot::kBaseColor).image) {
    if (pool.is_veil(clear)) material.alpha_mode = scene::AlphaMode::kBlend;
    pool.set_opacity(material, clear);
  }
  for (const aiTextureType type : {aiTextureType_HEIGHT, aiTextureType_NORMALS})
    pool.set_bump(material, load(type), owner);
  material.texture(Slot::kEmissive) = load(aiTextureType_EMISSIVE);
  if (material.texture(Slot::kEmissive).present()) material.emissive = glm::vec3(1);
  if (shading == aiShadingMode_NoShading) {  // COLLADA's "constant" has only its emission.
    material.shading = scene::Shading::kUnlit;
    material.base_color = {material.emissive, material.base_color.a};
    if (material.texture(Slot::kEmissive).present())
      material.texture(Slot::kBaseColor) = std::exchange(material.texture(Slot::kEmissive), {});
  }
  for (const auto& [type, what] : {std::pair(aiTextureType_SPECULAR, "specular"),
                                   {aiTextureType_SHININESS, "shininess"},
                                   {aiTextureType_REFLECTION, "reflection"},
                                   {aiTextureType_LIGHTMAP, "ambient"}}) {
    if (source.GetTextureCount(type) > 0)
      context.warn([&, kind = what] { return fmt::format("the {} map of {} is ignored", kind, owner()); });
  }
  return material;
}

}  // namespace offstage::import::assimp
