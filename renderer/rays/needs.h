// What a frame traces rays for, which decides what they must be able to read.
#pragma once

#include "renderer/draw/draw_list.h"

namespace offstage::rays {

struct Needs {
  bool occlusion = false;
  bool shadows = false;  // Of lights, or on the ground.
  bool layers = false;   // Translucent triangles are in view.
  bool bends = false;    // Some of those refract or blur, so any surface can show through them.
  bool paths = false;

  bool any() const { return occlusion || shadows || layers || paths; }
  bool shades(const passes::Batch& batch) const {
    return batch.triangles() && (paths || bends || (layers && batch.translucent() && batch.in_view > 0));
  }
};

// Of a frame that has colour.
Needs needs_of(const scene::PosedScene& scene, const scene::Lighting& lighting, const scene::Look& look,
               const passes::DrawList& draws);

// Whether light that passes through keeps its direction.
bool is_straight(const scene::Material& material);

}  // namespace offstage::rays
