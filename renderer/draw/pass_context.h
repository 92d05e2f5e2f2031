// What every pass is given. A pass's record function may refer to it, since it outlives the graph's run.
#pragma once

#include <string>

#include "renderer/draw/mesh_drawer.h"
#include "renderer/draw/pace.h"
#include "renderer/draw/view.h"
#include "renderer/gpu/graph/graph.h"

namespace offstage::rays {
class RayScene;
}

namespace offstage::passes {

struct PassContext {
  gpu::Graph& graph;
  const scene::PosedScene& scene;
  const scene::Camera& camera;  // Of the whole picture.
  const scene::Lighting& lighting;
  const scene::Look& look;
  View view;  // Of the picture or a crop of it.
  const DrawList& draws;
  ResidentScene& resident;
  const rays::RayScene* rays;  // Null in a frame that traces none.
  gpu::View environment;       // The prefiltered atlas.
  gpu::View sky;               // Only with a skybox, or at high quality.
  gpu::View sky_table;         // Only at high quality.
  gpu::View background;        // Only with a background image.
  gpu::View brdf_table;
  Pace pace;
  const gpu::DeviceInfo& device;

  // A texture of the view's size, of which only the view's area is drawn.
  gpu::TextureId create(const std::string& name, DXGI_FORMAT format, gpu::Usage usage, uint32_t samples = 1) const {
    return graph.create(
        name, {.width = view.size().x, .height = view.size().y, .format = format, .usage = usage, .samples = samples},
        view.area());
  }

  // For record functions.
  gpu::View read(gpu::TextureId id) const { return graph.texture(id).view(); }
  gpu::View write(gpu::TextureId id) const { return graph.texture(id).target(); }
  gpu::Variant variant(const gpu::Shader& shader, gpu::CommandList& list) const {
    return {.shader = shader, .bindings = {.constants = {view.upload(list)}}};
  }
};

}  // namespace offstage::passes
