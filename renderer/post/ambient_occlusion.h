// Which part of the environment each pixel's surface cannot see, and the light of what is in the way.
#pragma once

#include "renderer/passes/occluders.h"
#include "renderer/passes/shading.h"

namespace offstage::post {

passes::ScreenOcclusion add_ambient_occlusion(const passes::PassContext& context, const passes::Occluders& occluders);

}  // namespace offstage::post
