// What the golden images show.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "renderer/frame/request.h"

namespace offstage::test {

// By the golden's name. Models are read from examples/, under the working directory.
const std::map<std::string, std::function<frame::Request()>>& golden_scenes();

}  // namespace offstage::test
