// USD's meshes, points and solids.
#pragma once

#include <pxr/usd/usd/prim.h>

#include <vector>

#include "renderer/import/building/mesh_builder.h"
#include "renderer/import/usd/materials.h"

namespace offstage::import::usd {

// The prim's surface, then those of its subsets.
std::vector<const Surface*> surfaces_of(const pxr::UsdPrim& prim, Materials& materials);

// A kind of geometry that is not read gives a warning.
void add_geometry(Context& context, const pxr::UsdPrim& prim, std::span<const Surface* const> surfaces,
                  scene::Model& model, MeshBuilder& builder);

}  // namespace offstage::import::usd
