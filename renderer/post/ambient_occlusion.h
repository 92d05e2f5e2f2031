// Which part of the sky each pixel's surface cannot see, estimated from depth and normals.
#pragma once

#include "renderer/passes/geometry.h"
#include "renderer/passes/shading.h"

namespace offstage::post {

passes::ScreenOcclusion add_ambient_occlusion(const passes::Stage& stage, const passes::GeometryTargets& geometry);

}  // namespace offstage::post
