// sRGB RGBA with straight alpha.
#include "renderer/outputs/table.h"

namespace offstage::outputs {

const Kind kColor{.channels = 4};

}  // namespace offstage::outputs
