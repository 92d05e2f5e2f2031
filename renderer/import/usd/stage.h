// A composed stage, turned into a model.
#pragma once

#include <pxr/usd/usd/stage.h>

#include "renderer/import/context.h"

namespace offstage::import::usd {

scene::Model convert(Context& context, const pxr::UsdStageRefPtr& stage);

}  // namespace offstage::import::usd
