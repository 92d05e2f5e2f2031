// A ZIP that holds a model and its files.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "renderer/import/context.h"

namespace offstage::import {

struct UnpackedModel {
  std::string name;
  std::map<std::string, std::string> files;  // The model, and those that it names. Nothing else is inflated.
};

UnpackedModel unpack_model(Context& context, std::string_view bytes);

}  // namespace offstage::import
