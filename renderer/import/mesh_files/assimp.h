// Geometry through Assimp, which is given one buffer and can open no file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "renderer/scene/model.h"

namespace offstage::import {

struct Geometry {
  scene::Model model;                       // With no materials yet.
  std::vector<std::string> material_names;  // Primitive::material is an index into these.
};

// `format` is "obj" or "stl". Vertices that no face uses are dropped, unless there are no faces: then they are
// points. Colours are taken to be sRGB.
Geometry read_geometry(std::string_view format, std::string_view bytes);

}  // namespace offstage::import
