// What a surface does to light from the whole hemisphere, integrated once for each roughness and angle of view.
#pragma once

#include "renderer/scene/environment.h"

namespace offstage::materials {

// Two squares of 32 texels, one above the other. Texel (x, y) of each is for N.V = (x / 31)^2 and roughness y / 31.
//
// GGX: the split sum's scale and bias for Schlick's Fresnel (Karis 2013), then where and how wide the lobe really is:
// the share of the way from the normal to the mirror direction at which its mean lies, and the roughness of the
// prefiltered lobe that is as spread out. Those two stand in for the usual assumption that the view is along the
// normal.
//
// Sheen: its albedo, 0, and its mean direction, as multiples of the view's part along the surface and of the normal.
scene::HalfImage make_brdf_table();

}  // namespace offstage::materials
