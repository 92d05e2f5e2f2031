// Pixels to where each point will be, and what sensor/flow.cpp works that out from.
#include "renderer/outputs/table.h"

namespace offstage::outputs {

const Kind kFlow{.channels = 2};

// Into the scene's pieces, counting from 1; and which of that one's triangles, lines or points.
const Kind kPiece{.value = "f.id.z + 1", .storage = Storage::kWhole, .needs = Needs::kId};
const Kind kElement{.value = "element_of(drawn)", .storage = Storage::kWhole};

}  // namespace offstage::outputs
