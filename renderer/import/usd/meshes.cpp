#include "renderer/import/usd/meshes.h"

#include <fmt/format.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/points.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdGeom/subset.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>

#include <algorithm>

#include "renderer/import/building/nodes.h"
#include "renderer/import/building/solids.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/usd/values.h"

namespace offstage::import::usd {
namespace {

using pxr::TfToken;

struct Place {
  std::size_t face = 0;
  std::size_t point = 0;
  std::size_t corner = 0;
};

template <typename Value>
class Primvar {
 public:
  Primvar(const pxr::UsdPrim& prim, const TfToken& name) {
    const pxr::UsdGeomPrimvar primvar =
        name.IsEmpty() ? pxr::UsdGeomPrimvar() : pxr::UsdGeomPrimvarsAPI(prim).FindPrimvarWithInheritance(name);
    pxr::VtValue values;
    if (primvar && primvar.ComputeFlattened(&values, kAtRest)) take(values, primvar.GetInterpolation());
  }

  void take(const pxr::VtValue& values, const TfToken& interpolation) {
    values_ = pxr::VtValue::Cast<pxr::VtArray<Value>>(values).template GetWithDefault<pxr::VtArray<Value>>();
    if (interpolation == pxr::UsdGeomTokens->uniform) by_ = &Place::face;
    if (interpolation == pxr::UsdGeomTokens->vertex || interpolation == pxr::UsdGeomTokens->varying)
      by_ = &Place::point;
    if (interpolation == pxr::UsdGeomTokens->faceVarying) by_ = &Place::corner;
  }

  bool empty() const { return values_.empty(); }
  const Value* at(const Place& place) const {
    const std::size_t index = by_ != nullptr ? place.*by_ : 0;
    return index < values_.size() ? &values_[index] : nullptr;
  }

 private:
  pxr::VtArray<Value> values_;
  std::size_t Place::* by_ = nullptr;
};

// What one surface reads of a prim.
class Painter {
 public:
  Painter(const pxr::UsdPrim& prim, const Surface& surface)
      : colors_(prim, surface.colors), normals_(prim, TfToken("normals")) {
    for (const TfToken& name : surface.uv_sets) uvs_.emplace_back(prim, name);
    const pxr::UsdGeomPointBased points(prim);
    if (normals_.empty() && points)
      normals_.take(value_of<pxr::VtValue>(points.GetNormalsAttr()), points.GetNormalsInterpolation());
  }

  Corner corner(const Place& place) const {
    Corner corner{.point = static_cast<uint32_t>(place.point)};
    if (const pxr::GfVec3f* normal = normals_.at(place)) corner.normal = vector(*normal);
    if (const pxr::GfVec3f* color = colors_.at(place)) corner.color = {glm::clamp(vector(*color), 0.0F, 1.0F), 1};
    for (std::size_t set = 0; set < uvs_.size(); ++set) {
      if (const pxr::GfVec2f* uv = uvs_[set].at(place)) corner.uvs[set] = vertex_uv((*uv)[0], (*uv)[1]);
    }
    return corner;
  }

 private:
  Primvar<pxr::GfVec3f> colors_;
  Primvar<pxr::GfVec3f> normals_;
  std::vector<Primvar<pxr::GfVec2f>> uvs_;
};

std::vector<pxr::UsdGeomSubset> subsets_of(const pxr::UsdPrim& prim) {
  return pxr::UsdShadeMaterialBindingAPI(prim).GetMaterialBindSubsets();
}

void add_faces(Context& context, const pxr::UsdGeomMesh& mesh, std::span<const Surface* const> surfaces,
               MeshBuilder& builder) {
  const auto counts = value_of<pxr::VtIntArray>(mesh.GetFaceVertexCountsAttr());
  const auto indices = value_of<pxr::VtIntArray>(mesh.GetFaceVertexIndicesAttr());
  constexpr std::size_t kHole = SIZE_MAX;
  std::vector<std::size_t> parts(counts.size());
  const auto assign = [&](const pxr::UsdAttribute& faces, std::size_t part) {
    const auto listed = value_of<pxr::VtIntArray>(faces);
    for (const std::size_t face : listed) {
      if (face < parts.size()) parts[face] = part;
    }
  };
  const std::vector<pxr::UsdGeomSubset> subsets = subsets_of(mesh.GetPrim());
  for (std::size_t i = 0; i < subsets.size(); ++i) assign(subsets[i].GetIndicesAttr(), i + 1);
  assign(mesh.GetHoleIndicesAttr(), kHole);
  std::vector<Painter> painters;
  for (const Surface* surface : surfaces) painters.emplace_back(mesh.GetPrim(), *surface);

  if (value_of<TfToken>(mesh.GetSubdivisionSchemeAttr()) != pxr::UsdGeomTokens->none) {
    builder.smooth();
    if (mesh.GetSubdivisionSchemeAttr().HasAuthoredValue())
      context.warn([] { return "subdivision surfaces are drawn as their cages"; });
  }
  const bool reversed = value_of<TfToken>(mesh.GetOrientationAttr()) == pxr::UsdGeomTokens->leftHanded;
  std::vector<Corner> corners;
  for (Place place; place.face < counts.size(); ++place.face) {
    const std::size_t count = counts[place.face];
    if (count > indices.size() - place.corner)
      throw Error(Reason::kInvalidAsset, "its faces have more corners than it has indices");
    const std::size_t part = parts[place.face];
    corners.clear();
    for (const std::size_t end = place.corner + count; place.corner < end; ++place.corner) {
      place.point = indices[place.corner];
      if (part != kHole) corners.push_back(painters[part].corner(place));
    }
    if (reversed) std::ranges::reverse(corners);
    if (corners.size() >= 3) builder.add_face(surfaces[part]->material, corners);
  }
}

// False for any other kind of prim.
bool add_solid(Context& context, const pxr::UsdPrim& prim, const Surface& surface, scene::Model& model,
               MeshBuilder& builder) {
  const auto size = [&](const char* name) { return value_of<double>(prim.GetAttribute(TfToken(name))); };
  Placed to{builder, surface.material};
  if (const glm::vec4 color = Painter(prim, surface).corner({}).color; color != glm::vec4(1)) {
    scene::Material material = model.materials[surface.material];
    material.base_color *= color;
    to.material = add_material(context, model, material);
  }
  const auto axis = value_of<TfToken>(prim.GetAttribute(TfToken("axis")));
  if (axis == "X") to.mesh_from_solid = glm::dmat3(0, 0, -1, 0, 1, 0, 1, 0, 0);
  if (axis == "Y") to.mesh_from_solid = scene::kYUpFromZUp;
  const TfToken& type = prim.GetTypeName();
  if (type == "Cube") {
    add_box(to, glm::dvec3(size("size")));
  } else if (type == "Plane") {
    const auto at = [&](double x, double y) {
      return Corner{builder.add_point(to.mesh_from_solid * glm::dvec4(x * size("width"), y * size("length"), 0, 1))};
    };
    builder.add_face(to.material, std::array{at(-0.5, -0.5), at(0.5, -0.5), at(0.5, 0.5), at(-0.5, 0.5)});
  } else if (type == "Sphere" || type == "Capsule") {
    add_capsule(to, size("radius"), size("height"));
  } else if (type == "Cylinder" || type == "Cone") {
    add_frustum(to, size("radius"), type == "Cone" ? 0 : size("radius"), size("height"));
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::vector<const Surface*> surfaces_of(const pxr::UsdPrim& prim, Materials& materials) {
  std::vector surfaces{&materials.of(prim, prim)};
  for (const pxr::UsdGeomSubset& subset : subsets_of(prim)) surfaces.push_back(&materials.of(subset.GetPrim(), prim));
  return surfaces;
}

void add_geometry(Context& context, const pxr::UsdPrim& prim, std::span<const Surface* const> surfaces,
                  scene::Model& model, MeshBuilder& builder) {
  if (!prim.IsA<pxr::UsdGeomMesh>() && !prim.IsA<pxr::UsdGeomPoints>()) {
    if (add_solid(context, prim, *surfaces.front(), model, builder)) return;
    return context.warn(
        [&] { return fmt::format("prims of the type {} are left out", prim.GetTypeName().GetString()); });
  }
  const pxr::UsdAttribute points = pxr::UsdGeomPointBased(prim).GetPointsAttr();
  if (points.ValueMightBeTimeVarying())
    context.warn([] { return "points that are animated one by one stay as they start"; });
  const auto positions = value_of<pxr::VtVec3fArray>(points);
  for (const pxr::GfVec3f& position : positions) builder.add_point(vector(position));
  if (const pxr::UsdGeomMesh mesh{prim}) return add_faces(context, mesh, surfaces, builder);
  const Painter painter(prim, *surfaces.front());
  for (std::size_t i = 0; i < positions.size(); ++i)
    builder.add_face(surfaces.front()->material, std::array{painter.corner({i, i, i})});
}

}  // namespace offstage::import::usd
