// The PLY files that 3D Gaussian Splatting writes.
#pragma once

#include <optional>

#include "renderer/import/mesh_files/ply_file.h"

namespace offstage::import {

// Nothing, having read no row, if the file is an ordinary one.
std::optional<scene::Model> read_splats(Context& context, PlyFile& file);

}  // namespace offstage::import
