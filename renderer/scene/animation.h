// The value of an animation channel at a time, as the glTF specification's appendix on interpolation gives it.
#pragma once

#include <vector>

#include "renderer/scene/model.h"

namespace offstage::scene {

// Gives Channel::width numbers. Before the first key and after the last, the value is that key's.
std::vector<double> sample(const Channel& channel, double time);

}  // namespace offstage::scene
