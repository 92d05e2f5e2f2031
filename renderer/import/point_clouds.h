// What makes a cloud of points look like the surface that they were taken from.
#pragma once

#include "renderer/scene/model.h"

namespace offstage::import {

// Gives points that lack radii those at which they close up, from their nearest neighbours. With `add_normals`, those
// neighbours also give each a normal, of either sign.
void size_points(scene::Primitive& primitive, bool add_normals);

}  // namespace offstage::import
