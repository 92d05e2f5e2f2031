// The linear base colour.
#include "renderer/outputs/table.h"

namespace offstage::outputs {

const Kind kAlbedo{
    .channels = 3, .value = "base_color(kOwnMaterial, p)", .storage = Storage::kFloats, .needs = Needs::kColor};

}  // namespace offstage::outputs
