// Where each id would show if it were alone.
#include "renderer/outputs/table.h"

namespace offstage::outputs {

const Kind kAmodal{.channels = 0};

}  // namespace offstage::outputs
