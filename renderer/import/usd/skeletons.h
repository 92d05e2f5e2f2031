// UsdSkel's joints as nodes, and its bindings as skins and morph targets.
#pragma once

#include <pxr/usd/usdSkel/cache.h>
#include <pxr/usd/usdSkel/skinningQuery.h>

#include <functional>
#include <map>
#include <vector>

#include "renderer/import/building/mesh_builder.h"

namespace offstage::import::usd {

// Seconds into the animation, of a time code.
using Clock = std::function<double(double)>;

class Skeletons {
 public:
  Skeletons(Context& context, scene::Model& model, const Clock& seconds)
      : context_(context), model_(model), seconds_(seconds) {}

  // For every prim, parents first, with its node. Joints move in the model's first animation.
  void add(const pxr::UsdPrim& prim, uint32_t node);

  bool deforms(const pxr::UsdPrim& prim) const { return cache_.GetSkinningQuery(prim).IsValid(); }
  // For such a prim, once every skeleton is there and the builder has its points.
  void bind(const pxr::UsdPrim& prim, uint32_t node, MeshBuilder& builder);

 private:
  void add_skin(const pxr::UsdPrim& prim, uint32_t node, MeshBuilder& builder);
  void add_blend_shapes(const pxr::UsdPrim& prim, uint32_t node, MeshBuilder& builder);

  Context& context_;
  scene::Model& model_;
  const Clock& seconds_;
  pxr::UsdSkelCache cache_;
  std::map<pxr::SdfPath, std::vector<uint32_t>> joints_;
};

}  // namespace offstage::import::usd
