// The emissive triangles, for paths to aim at in proportion to their power.
#pragma once

#include <vector>

#include "renderer/rays/meshes.h"

namespace offstage::rays {

struct Emitter {
  const Part* part = nullptr;
  const Mesh* mesh = nullptr;
  uint32_t leaf = 0;  // Among the mesh's items.
  bool second = false;
  double end = 0;  // The power of this one and of all before it.
};

// A triangle's power is its area times this. It is 0 for what is not to be aimed at.
double brightness_of(const scene::Material& material);

// Beyond about a million triangles, the dimmest parts are left for paths to find by chance.
std::vector<Emitter> list_emitters(const Meshes& meshes);

}  // namespace offstage::rays
