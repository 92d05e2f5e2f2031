// UsdPreviewSurface, and the textures and coordinates that feed it.
#pragma once

#include <pxr/usd/usdShade/material.h>

#include <map>
#include <string>
#include <vector>

#include "renderer/import/building/texture_pool.h"

namespace offstage::import::usd {

struct Surface {
  uint32_t material = 0;
  std::vector<pxr::TfToken> uv_sets;  // The primvars that are a corner's.
  pxr::TfToken colors;                // The one that is its colour, if any.
};

class Materials {
 public:
  Materials(Context& context, scene::Model& model) : context_(context), model_(model), pool_(context, model) {}

  // Of a prim or a subset. Without a material that can be read, it is the prim's display colour, if it has one.
  const Surface& of(const pxr::UsdPrim& prim, const pxr::UsdPrim& mesh);

 private:
  Context& context_;
  scene::Model& model_;
  TexturePool pool_;
  std::map<std::tuple<pxr::SdfPath, bool, float>, Surface> surfaces_;
};

}  // namespace offstage::import::usd
