// Metres in the world.
#include "renderer/outputs/table.h"

namespace offstage::outputs {

const Kind kPosition{
    .channels = 3, .value = "float4(REPORTED((p.position + eye_low + eye_high)), 1)", .storage = Storage::kFloats};

}  // namespace offstage::outputs
