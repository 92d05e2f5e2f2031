// Which way the surfaces of OBJ, STL and PLY files face. Their winding is not to be trusted, so both sides are drawn.
#pragma once

#include <vector>

#include "renderer/import/mesh_files/polygons.h"

namespace offstage::import {

// For the polygons of smoothing groups that have none.
void add_smooth_normals(Polygons& polygons);

// For each face, whether another lies back to back with it. Such a pair is how these formats give each side of a
// surface its own look, so each must show only its front.
std::vector<bool> find_backed_faces(const Polygons& polygons);

// Where a triangle's normals point behind it, it gets vertices with the opposite ones.
void turn_normals_to_front(scene::Primitive& triangles);

}  // namespace offstage::import
