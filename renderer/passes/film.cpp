#include "renderer/passes/film.h"

#include "renderer/draw/split_pass.h"
#include "renderer/passes/film.hlsl.h"

namespace offstage::passes {

Film create_film(const PassContext& context, const Canvas& canvas, bool linear, uint32_t rounds) {
  gpu::Graph& graph = context.graph;
  const auto create = [&](const std::string& name, gpu::TextureId source, DXGI_FORMAT summed) {
    const gpu::TextureDesc desc = graph.desc(source);
    if (canvas.linear) return context.create(name, rounds > 1 ? summed : desc.format, gpu::Usage::kRenderTarget);
    return desc.samples > 1 ? graph.create_resolved(name, source) : source;
  };
  Film film{.color = create("film", canvas.color, DXGI_FORMAT_R32G32B32A32_FLOAT), .rounds = rounds};
  if (canvas.unlit_share) film.unlit_share = create("film unlit share", *canvas.unlit_share, DXGI_FORMAT_R32_FLOAT);
  if (linear) film.linear = create("linear film", canvas.color, DXGI_FORMAT_R32G32B32A32_FLOAT);
  return film;
}

// This stays on the direct queue because a multisampled texture cannot be shared between Vulkan's queue families.
void add_film(const PassContext& context, const Canvas& canvas, const Film& film) {
  if (!canvas.linear) return;
  const plan::Load load = film.rounds > 1 ? plan::Load::kKeep : plan::Load::kOverwrite;
  plan::Pass pass{.name = "film", .colors = {{film.color, load}}, .reads = {canvas.color}};
  std::string defines = gpu::define("SAMPLES", static_cast<int>(context.look.samples)) +
                        gpu::define("ROUNDS", static_cast<int>(film.rounds));
  for (const auto& [name, target] : {std::pair("WRITES_UNLIT", film.unlit_share), {"WRITES_LINEAR", film.linear}}) {
    if (!target) continue;
    defines += std::string("#define ") + name + " SV_Target" + std::to_string(pass.colors.size()) + "\n";
    pass.colors.push_back({*target, load});
  }
  if (canvas.unlit_share) pass.reads.push_back(*canvas.unlit_share);

  add_screen_pass(context, pass, 0.15, [&context, canvas, film, defines](gpu::CommandList& list) {
    gpu::Variant variant = context.variant(shaders::kFilm, list);
    variant.defines = defines;
    variant.texture("COLOR_SAMPLES", context.read(canvas.color));
    if (canvas.unlit_share) variant.texture("UNLIT_SAMPLES", context.read(*canvas.unlit_share));
    variant.draw_screen(list, gpu::Depth::kIgnore, film.rounds > 1 ? gpu::Blend::kAdd : gpu::Blend::kNone);
  });
}

}  // namespace offstage::passes
