// Assimp's classic materials, turned into glTF's.
#pragma once

#include <assimp/scene.h>

#include <string_view>

#include "renderer/import/building/texture_pool.h"

namespace offstage::import::assimp {

// Nothing for one that Assimp made up.
std::optional<std::string> name_of(const aiMaterial& source);

// `name` is the file's.
scene::Material read_material(Context& context, std::string_view name, const aiScene& file, const aiMaterial& source,
                              TexturePool& pool);

}  // namespace offstage::import::assimp
