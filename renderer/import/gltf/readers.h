// The steps that turn a glTF document into a model. Each needs those above it to have run.
#pragma once

#include "renderer/import/gltf/document.h"
#include "renderer/import/gltf/materials.h"
#include "renderer/scene/model.h"

namespace offstage::import::gltf {

// With their variants.
void read_meshes(Document& document, Materials& materials, scene::Model& model);

// With their skins, cameras and lights, and the scenes.
void read_nodes(Document& document, scene::Model& model);

void read_animations(Document& document, scene::Model& model);

}  // namespace offstage::import::gltf
