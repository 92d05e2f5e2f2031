// Unit XYZ in world space, without normal maps.
#include "renderer/outputs/table.h"

namespace offstage::outputs {

const Kind kNormal{.channels = 3,
                   .value = "float4(REPORTED(p.normal), 1)",
                   .storage = Storage::kUnitVector,
                   .needs = Needs::kNormal,
                   .png = [](const Planes& planes, const PngOptions&) {
                     return Png{encode::normal_png(planes.pixels(planes.normal, kNormal))};
                   }};

}  // namespace offstage::outputs
