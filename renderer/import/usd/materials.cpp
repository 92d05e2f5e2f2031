#include "renderer/import/usd/materials.h"

#include <fmt/format.h>
#include <pxr/usd/sdf/assetPath.h>
#include <pxr/usd/usdGeom/gprim.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>
#include <pxr/usd/usdShade/shader.h>

#include <algorithm>

#include "renderer/import/building/nodes.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/usd/resolver.h"
#include "renderer/import/usd/values.h"

namespace offstage::import::usd {
namespace {

using pxr::TfToken;
using pxr::UsdShadeShader;
using scene::Slot;

// The input itself, one of a material that it is connected to, or another shader's output.
pxr::UsdAttribute source_of(const UsdShadeShader& shader, const char* name) {
  const pxr::UsdShadeInput input = shader ? shader.GetInput(TfToken(name)) : pxr::UsdShadeInput();
  const pxr::UsdShadeAttributeVector sources =
      input ? input.GetValueProducingAttributes() : pxr::UsdShadeAttributeVector();
  return sources.empty() ? pxr::UsdAttribute() : sources.front();
}

UsdShadeShader shader_behind(const UsdShadeShader& shader, const char* name) {
  const pxr::UsdAttribute source = source_of(shader, name);
  return source && pxr::UsdShadeOutput::IsOutput(source) ? UsdShadeShader(source.GetPrim()) : UsdShadeShader();
}

template <typename Value>
Value input(const UsdShadeShader& shader, const char* name, const Value& otherwise) {
  const auto value = pxr::VtValue::Cast<Value>(value_of<pxr::VtValue>(source_of(shader, name)));
  return value.template GetWithDefault<Value>(otherwise);
}

std::string id_of(const UsdShadeShader& shader) {
  return shader ? value_of<TfToken>(shader.GetIdAttr()).GetString() : "";
}

scene::Wrap wrap_of(const std::string& mode) {
  return mode == "mirror"                     ? scene::Wrap::kMirror
         : mode == "clamp" || mode == "black" ? scene::Wrap::kClamp
                                              : scene::Wrap::kRepeat;
}

class SurfaceReader {
 public:
  SurfaceReader(Context& context, TexturePool& pool, const UsdShadeShader& shader)
      : context_(context), pool_(pool), shader_(shader) {}

  Surface read(scene::Model& model, const std::string& title) && {
    scene::Material material = read_factors();
    if (const auto base = map("diffuseColor")) {
      pool_.set_base_color(material, base->texture);
      material.base_color = {glm::vec3(base->scale), material.base_color.a};
    } else if (const UsdShadeShader reader = shader_behind(shader_, "diffuseColor");
               id_of(reader).starts_with("UsdPrimvarReader")) {
      surface_.colors = TfToken(input<std::string>(reader, "varname", ""));
      material.base_color = {1, 1, 1, material.base_color.a};
    }
    if (const auto opacity = map("opacity"); opacity && opacity->texture.present()) {
      if (material.alpha_mode == scene::AlphaMode::kOpaque && pool_.is_veil(*opacity))
        material.alpha_mode = scene::AlphaMode::kBlend;
      pool_.set_opacity(material, *opacity);
      material.base_color.a = opacity->factor();
    }
    if (const auto roughness = map("roughness"); roughness && roughness->texture.present()) {
      pool_.set_roughness(material, *roughness);
      material.roughness = roughness->factor();
    }
    if (const auto metallic = map("metallic"); metallic && metallic->texture.present()) {
      pool_.set_metallic(material, *metallic);
      material.metallic = metallic->factor();
    }
    if (const auto occlusion = map("occlusion"); occlusion && occlusion->texture.present()) {
      material.texture(Slot::kOcclusion) = occlusion->texture;
      pool_.pack(*occlusion, material.texture(Slot::kOcclusion), 0);
    }
    if (const auto emission = map("emissiveColor"); emission && emission->texture.present()) {
      material.texture(Slot::kEmissive) = emission->texture;
      material.emissive = emission->scale;
    }
    if (const auto normal = map("normal")) material.texture(Slot::kNormal) = normal->texture;
    for (const char* name : {"clearcoat", "clearcoatRoughness", "displacement", "specularColor"}) {
      if (shader_behind(shader_, name)) warn(fmt::format("has a texture for {}, which is ignored", name));
    }
    surface_.material = add_material(context_, model, material, title);
    if (surface_.uv_sets.empty()) surface_.uv_sets.emplace_back("st");  // For a job's own texture.
    return std::move(surface_);
  }

 private:
  struct Map : TextureChannel {
    glm::vec4 scale{1};
    float factor() const { return inverted ? 1 : scale[static_cast<int>(channel)]; }
  };

  std::string owner() const { return "the shader " + describe(shader_.GetPrim()); }
  void warn(const std::string& problem) const {
    context_.warn([&] { return owner() + " " + problem; });
  }

  scene::Material read_factors() const {
    scene::Material material{.double_sided = true};
    material.base_color = {vector(input(shader_, "diffuseColor", pxr::GfVec3f(0.18F))),
                           input(shader_, "opacity", 1.0F)};
    material.emissive = vector(input(shader_, "emissiveColor", pxr::GfVec3f(0)));
    material.metallic = input(shader_, "useSpecularWorkflow", 0) == 0 ? input(shader_, "metallic", 0.0F) : 0;
    material.roughness = input(shader_, "roughness", 0.5F);
    material.clearcoat = input(shader_, "clearcoat", 0.0F);
    material.clearcoat_roughness = input(shader_, "clearcoatRoughness", 0.01F);
    material.ior = input(shader_, "ior", 1.5F);
    if (const float threshold = input(shader_, "opacityThreshold", 0.0F); threshold > 0) {
      material.alpha_mode = scene::AlphaMode::kMask;
      material.alpha_cutoff = threshold;
    }
    return material;
  }

  void read_coordinates(const UsdShadeShader& texture, scene::TextureRef& ref) {
    UsdShadeShader source = shader_behind(texture, "st");
    if (id_of(source) == "UsdTransform2d") {
      const pxr::GfVec2f scale = input(source, "scale", pxr::GfVec2f(1));
      const pxr::GfVec2f offset = input(source, "translation", pxr::GfVec2f(0));
      set_uv_transform(ref, {scale[0], scale[1]}, glm::radians(input(source, "rotation", 0.0F)),
                       {offset[0], offset[1]});
      source = shader_behind(source, "in");
    }
    const TfToken name(input<std::string>(source, "varname", "st"));
    std::vector<TfToken>& sets = surface_.uv_sets;
    if (std::ranges::find(sets, name) == sets.end() && sets.size() < 2) sets.push_back(name);
    ref.uv_set = name == sets.front() ? 0 : 1;
  }

  // Nothing unless the input has a UsdUVTexture.
  std::optional<Map> map(const char* name) {
    const UsdShadeShader texture = shader_behind(shader_, name);
    const pxr::SdfAssetPath file = input(texture, "file", pxr::SdfAssetPath());
    if (file.GetAssetPath().empty()) return std::nullopt;
    if (file.GetAssetPath().find("<UDIM>") != std::string::npos) {
      warn("has UDIM tiles, which are ignored");
      return std::nullopt;
    }
    Map map;
    if (const std::optional<std::string> bytes = read_asset(file.GetResolvedPath())) {
      map.texture = pool_.load(file.GetResolvedPath(), *bytes);
    } else {
      report_missing_texture(context_, file.GetAssetPath(), [&] { return owner(); });
    }
    map.texture.sampler = {.wrap_u = wrap_of(input<std::string>(texture, "wrapS", "")),
                           .wrap_v = wrap_of(input<std::string>(texture, "wrapT", ""))};
    read_coordinates(texture, map.texture);
    const std::string output = source_of(shader_, name).GetBaseName();
    map.channel = output == "g" ? 1 : output == "b" ? 2 : output == "a" ? 3 : 0;
    map.scale = glm::make_vec4(input(texture, "scale", pxr::GfVec4f(1)).data());
    map.inverted = map.scale[static_cast<int>(map.channel)] < 0;  // With a bias of 1, as for glossiness.
    return map;
  }

  Context& context_;
  TexturePool& pool_;
  UsdShadeShader shader_;
  Surface surface_;
};

}  // namespace

const Surface& Materials::of(const pxr::UsdPrim& prim, const pxr::UsdPrim& mesh) {
  const pxr::UsdShadeMaterial bound =
      pxr::UsdShadeMaterialBindingAPI(prim).ComputeBoundMaterial(pxr::UsdShadeTokens->preview);
  const UsdShadeShader shader = bound ? bound.ComputeSurfaceSource() : UsdShadeShader();
  if (id_of(shader) == "UsdPreviewSurface") {
    const pxr::UsdPrim owner = shader.GetPrim();
    const auto [known, added] =
        surfaces_.try_emplace({(owner.IsInstanceProxy() ? owner.GetPrimInPrototype() : owner).GetPath(), false, 1});
    if (added) known->second = SurfaceReader(context_, pool_, shader).read(model_, bound.GetPrim().GetName());
    return known->second;
  }
  if (bound)
    context_.warn([&] {
      return fmt::format("the material {} has no UsdPreviewSurface, and is ignored", describe(bound.GetPrim()));
    });

  const TfToken colors("displayColor");
  const bool colored = pxr::UsdGeomPrimvarsAPI(mesh).FindPrimvarWithInheritance(colors).HasValue();
  const auto opacities = value_of<pxr::VtFloatArray>(pxr::UsdGeomGprim(mesh).GetDisplayOpacityAttr());
  const float opacity = opacities.size() == 1 ? float_or_zero(opacities[0]) : 1;
  const auto [known, added] = surfaces_.try_emplace({pxr::SdfPath(), colored, opacity});
  if (!added) return known->second;
  scene::Material material = plain_material();
  material.base_color = {colored ? glm::vec3(1) : glm::vec3(material.base_color), opacity};
  return known->second = {.material = add_material(context_, model_, material), .colors = colored ? colors : TfToken()};
}

}  // namespace offstage::import::usd
