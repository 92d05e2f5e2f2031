// Two faces back to back are how SketchUp and others give each side of a surface its own look.
#pragma once

#include "renderer/scene/model.h"

namespace offstage::import {

// Gives a one-sided copy of its material to each of the mesh's primitives whose triangles mostly have such a twin.
void show_fronts_of_backed_faces(const scene::Mesh& mesh, scene::Model& model);

}  // namespace offstage::import
