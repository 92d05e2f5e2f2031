// Which object or node each pixel shows.
#include "common/error.h"
#include "renderer/outputs/table.h"

namespace offstage::outputs {
namespace {

Png png(const Planes& planes, const PngOptions& /*options*/) {
  encode::Png16 file = encode::id_png(planes.pixels(planes.id, kId));
  if (file.overflowed > 0)
    throw Error(Reason::kInvalidJob, "the frame has an id above 65535, which a PNG cannot hold: use NPY or EXR");
  return {std::move(file.bytes)};
}

}  // namespace

const Kind kId{.value = "f.id.x", .storage = Storage::kWhole, .needs = Needs::kId, .png = png};

}  // namespace offstage::outputs
