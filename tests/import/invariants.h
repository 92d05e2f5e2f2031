// What renderer/scene/model.h promises of every imported model.
#pragma once

#include <string>

#include "renderer/scene/model.h"

namespace offstage::test {

// The first promise that the model breaks, or "".
std::string broken_invariant(const scene::Model& model);

}  // namespace offstage::test
