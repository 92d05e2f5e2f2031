#include "renderer/import/usd/stage.h"

#include <fmt/format.h>
#include <pxr/usd/usdGeom/camera.h>
#include <pxr/usd/usdGeom/gprim.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdGeom/xformCache.h>
#include <pxr/usd/usdShade/nodeGraph.h>

#include <glm/trigonometric.hpp>

#include "renderer/import/building/nodes.h"
#include "renderer/import/usd/meshes.h"
#include "renderer/import/usd/skeletons.h"
#include "renderer/import/usd/values.h"

namespace offstage::import::usd {
namespace {

bool is_shown(const pxr::UsdPrim& prim) {
  const pxr::UsdGeomImageable imageable(prim);
  if (!imageable) return !prim.IsA<pxr::UsdShadeNodeGraph>();
  const auto purpose = value_of<pxr::TfToken>(imageable.GetPurposeAttr());
  return value_of<pxr::TfToken>(imageable.GetVisibilityAttr()) != pxr::UsdGeomTokens->invisible &&
         purpose != pxr::UsdGeomTokens->guide && purpose != pxr::UsdGeomTokens->proxy;
}

class Converter {
 public:
  Converter(Context& context, const pxr::UsdStageRefPtr& stage)
      : context_(context),
        stage_(stage),
        seconds_([stage](double time) { return (time - stage->GetStartTimeCode()) / stage->GetTimeCodesPerSecond(); }) {
  }

  scene::Model run() && {
    add_children(stage_->GetPseudoRoot(), std::nullopt, 0);
    for (const auto& [prim, node] : with_geometry_)
      within(describe(prim), [&, &source = prim, index = node] { add_mesh(source, index); });
    model_.metres = pxr::UsdGeomGetStageMetersPerUnit(stage_);
    if (pxr::UsdGeomGetStageUpAxis(stage_) == pxr::UsdGeomTokens->z) model_.upright = scene::kYUpFromZUp;
    warn_left_out(context_, lights_, "light", "lights");
    finish_model(model_);
    return std::move(model_);
  }

 private:
  void add_children(const pxr::UsdPrim& prim, std::optional<uint32_t> parent, std::size_t depth) {
    for (const pxr::UsdPrim& child : prim.GetFilteredChildren(pxr::UsdTraverseInstanceProxies()))
      add(child, parent, depth);
  }

  void add(const pxr::UsdPrim& prim, std::optional<uint32_t> parent, std::size_t depth) {
    if (!is_shown(prim)) return;
    context_.check_depth(depth);
    const pxr::UsdGeomXformable xformable(prim);
    if (xformable && xformable.GetResetXformStack()) parent.reset();
    const uint32_t node = add_node(context_, model_, parent, {.name = prim.GetName().GetString()});
    if (xformable) move(xformable, node);
    skeletons_.add(prim, node);
    if (prim.IsA<pxr::UsdGeomGprim>()) with_geometry_.emplace_back(prim, node);
    if (prim.GetTypeName().GetString().find("Light") != std::string::npos) ++lights_;
    if (const pxr::UsdGeomCamera camera{prim}) {
      const pxr::GfCamera lens = camera.GetCamera(kAtRest);
      if (lens.GetProjection() == pxr::GfCamera::Perspective) {
        add_camera(model_, node, glm::radians(lens.GetFieldOfView(pxr::GfCamera::FOVVertical)), lens.GetAspectRatio());
      }
    }
    if (const pxr::UsdGeomPointInstancer instancer{prim}) return add_instances(instancer, node, depth + 1);
    add_children(prim, node, depth + 1);
  }

  void move(const pxr::UsdGeomXformable& xformable, uint32_t node) {
    const pxr::UsdGeomXformable::XformQuery query(xformable);
    const auto at = [&](pxr::UsdTimeCode time) {
      pxr::GfMatrix4d transform(1);
      query.GetLocalTransformation(&transform, time);
      return matrix(transform);
    };
    model_.nodes[node].matrix = at(kAtRest);
    std::vector<double> times;
    if (!query.GetTimeSamples(&times) || times.size() < 2) return;
    set_parts(model_.nodes[node], at(kAtRest));
    // An angle may pass half a turn between two keys, which a quaternion cannot, so long gaps are sampled.
    constexpr double kMostSteps = 64;
    Motion motion(node);
    for (std::size_t i = 0; i < times.size(); ++i) {
      const double gap = i + 1 < times.size() ? times[i + 1] - times[i] : 0;
      const int steps = gap > 1 ? static_cast<int>(std::min(std::ceil(gap), kMostSteps)) : 1;
      context_.spend(Resource::kBytes, steps * sizeof(glm::mat4), [] { return "an animation"; });
      for (int step = 0; step < steps; ++step) {
        const double time = times[i] + (gap * step / steps);
        motion.add(seconds_(time), at(time));
      }
    }
    motion.move_into(model_.animations.front());
  }

  // Each mesh of a prototype becomes one node, with all its instances.
  void add_instances(const pxr::UsdGeomPointInstancer& instancer, uint32_t parent, std::size_t depth) {
    using Instancer = pxr::UsdGeomPointInstancer;
    std::vector<double> times;
    instancer.GetPositionsAttr().GetTimeSamples(&times);
    if (times.size() > 1) context_.warn([] { return "the instances of a PointInstancer stay as they start"; });
    const pxr::UsdTimeCode time = times.empty() ? pxr::UsdTimeCode::Default() : pxr::UsdTimeCode(times.front());
    pxr::VtMatrix4dArray transforms;
    pxr::SdfPathVector prototypes;
    instancer.GetPrototypesRel().GetForwardedTargets(&prototypes);
    const auto choices = value_of<pxr::VtIntArray>(instancer.GetProtoIndicesAttr());
    const std::vector<bool> shown = instancer.ComputeMaskAtTime(time);
    if (!instancer.ComputeInstanceTransformsAtTime(&transforms, time, time, Instancer::ExcludeProtoXform,
                                                   Instancer::IgnoreMask)) {
      return context_.warn([&] { return describe(instancer.GetPrim()) + " is not whole, and is left out"; });
    }
    std::vector<std::vector<glm::dmat4>> places(prototypes.size());
    for (std::size_t i = 0; i < std::min(transforms.size(), choices.size()); ++i) {
      const std::size_t choice = choices[i];
      if (choice < places.size() && (i >= shown.size() || shown[i])) places[choice].push_back(matrix(transforms[i]));
    }
    for (std::size_t i = 0; i < prototypes.size(); ++i) {
      const pxr::UsdPrim prototype = stage_->GetPrimAtPath(prototypes[i]);
      if (prototype && !places[i].empty()) add_prototype(prototype, places[i], parent, depth);
    }
  }

  void add_prototype(const pxr::UsdPrim& prim, std::vector<glm::dmat4> places, uint32_t parent, std::size_t depth) {
    if (!is_shown(prim)) return;
    context_.check_depth(depth);
    bool resets = false;
    const glm::dmat4 own = matrix(pxr::UsdGeomXformCache(kAtRest).GetLocalTransformation(prim, &resets));
    for (glm::dmat4& place : places) place *= own;
    if (prim.IsA<pxr::UsdGeomPointInstancer>())
      return context_.warn([] { return "a PointInstancer within another is left out"; });
    if (prim.IsA<pxr::UsdGeomGprim>()) {
      context_.spend(Resource::kInstances, places.size(), [&] { return describe(prim); });
      with_geometry_.emplace_back(
          prim, add_node(context_, model_, parent,
                         {.name = prim.GetName().GetString(), .instances = {places.begin(), places.end()}}));
    }
    for (const pxr::UsdPrim& child : prim.GetFilteredChildren(pxr::UsdTraverseInstanceProxies()))
      add_prototype(child, places, parent, depth + 1);
  }

  void add_mesh(const pxr::UsdPrim& prim, uint32_t node) {
    const std::vector<const Surface*> surfaces = surfaces_of(prim, materials_);
    const bool deformed = skeletons_.deforms(prim);
    // An instance may give its prototype's meshes a colour.
    const pxr::UsdGeomPrimvar colors =
        pxr::UsdGeomPrimvarsAPI(prim).FindPrimvarWithInheritance(pxr::TfToken("displayColor"));
    const bool shared =
        prim.IsInstanceProxy() && !deformed && (!colors.HasValue() || colors.GetAttr().GetPrim().IsInstanceProxy());
    const auto [mesh, added] = meshes_.try_emplace({(shared ? prim.GetPrimInPrototype() : prim).GetPath(), surfaces});
    if (added) {
      MeshBuilder builder(context_);
      add_geometry(context_, prim, surfaces, model_, builder);
      if (deformed) skeletons_.bind(prim, node, builder);
      mesh->second = std::move(builder).finish(model_);
    }
    model_.nodes[node].mesh = mesh->second;
  }

  Context& context_;
  pxr::UsdStageRefPtr stage_;
  Clock seconds_;
  scene::Model model_{.animations = {{}}};
  Materials materials_{context_, model_};
  Skeletons skeletons_{context_, model_, seconds_};
  std::vector<std::pair<pxr::UsdPrim, uint32_t>> with_geometry_;
  std::map<std::pair<pxr::SdfPath, std::vector<const Surface*>>, std::optional<uint32_t>> meshes_;
  std::size_t lights_ = 0;
};

}  // namespace

scene::Model convert(Context& context, const pxr::UsdStageRefPtr& stage) { return Converter(context, stage).run(); }

}  // namespace offstage::import::usd
