#include "renderer/passes/film.h"

#include "renderer/draw/split_pass.h"
#include "renderer/passes/film.hlsl.h"

namespace offstage::passes {

namespace {

Film create_film(const PassContext& context, const Canvas& canvas, bool linear) {
  gpu::Graph& graph = context.graph;
  const auto create = [&](const std::string& name, gpu::TextureId source) {
    const gpu::TextureDesc desc = graph.desc(source);
    if (canvas.linear) return context.create(name, desc.format, gpu::Usage::kRenderTarget);
    return desc.samples > 1 ? graph.create_resolved(name, source) : source;
  };
  Film film{.color = create("film", canvas.color)};
  if (canvas.unlit_share) film.unlit_share = create("film unlit share", *canvas.unlit_share);
  if (linear) film.linear = create("linear film", canvas.color);
  return film;
}

}  // namespace

Film create_stored_film(const PassContext& context, bool unlit_share, bool linear) {
  const auto create = [&](const char* name, DXGI_FORMAT format) {
    return context.create(name, format, gpu::Usage::kStorage);
  };
  Film film{.color = create("film", DXGI_FORMAT_R16G16B16A16_FLOAT)};
  if (unlit_share) film.unlit_share = create("film unlit share", DXGI_FORMAT_R32_FLOAT);
  if (linear) film.linear = create("linear film", DXGI_FORMAT_R16G16B16A16_FLOAT);
  return film;
}

std::vector<gpu::TextureId> textures_of(const Film& film) {
  std::vector ids{film.color};
  if (film.unlit_share) ids.push_back(*film.unlit_share);
  if (film.linear) ids.push_back(*film.linear);
  return ids;
}

void bind_film(const PassContext& context, gpu::Variant& variant, const Film& film) {
  variant.storage("FILM", context.write(film.color));
  if (film.unlit_share) variant.storage("UNLIT_FILM", context.write(*film.unlit_share));
  if (film.linear) variant.storage("LINEAR_FILM", context.write(*film.linear));
}

// This stays on the direct queue because a multisampled texture cannot be shared between Vulkan's queue families.
Film add_film(const PassContext& context, const Canvas& canvas, bool linear) {
  const Film film = create_film(context, canvas, linear);
  if (!canvas.linear) return film;
  const plan::Load load = plan::Load::kOverwrite;
  plan::Pass pass{.name = "film", .colors = {{film.color, load}}, .reads = {canvas.color}};
  std::string defines = gpu::define("SAMPLES", static_cast<int>(context.look.samples));
  for (const auto& [name, target] : {std::pair("WRITES_UNLIT", film.unlit_share), {"WRITES_LINEAR", film.linear}}) {
    if (!target) continue;
    defines += std::string("#define ") + name + " SV_Target" + std::to_string(pass.colors.size()) + "\n";
    pass.colors.push_back({*target, load});
  }
  if (canvas.unlit_share) pass.reads.push_back(*canvas.unlit_share);

  add_screen_pass(context, pass, 0.15, [&context, canvas, defines](gpu::CommandList& list) {
    gpu::Variant variant = context.variant(shaders::kFilm, list);
    variant.defines = defines;
    variant.texture("COLOR_SAMPLES", context.read(canvas.color));
    if (canvas.unlit_share) variant.texture("UNLIT_SAMPLES", context.read(*canvas.unlit_share));
    variant.draw_screen(list);
  });
  return film;
}

}  // namespace offstage::passes
