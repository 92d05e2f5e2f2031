// OpenCASCADE's document of parts, tessellated and turned into a model.
#pragma once

#include <TDF_Label.hxx>

#include "renderer/import/context.h"

namespace offstage::import::step {

// The document is in millimetres, and the model comes to be in units of this many metres.
scene::Model convert(Context& context, const TDF_Label& document, double metres);

}  // namespace offstage::import::step
