#include "renderer/frame/compose.h"

#include <algorithm>
#include <iterator>

#include "renderer/layers/layers.h"
#include "renderer/passes/film.h"
#include "renderer/passes/geometry.h"
#include "renderer/passes/ground.h"
#include "renderer/passes/occlusion.h"
#include "renderer/passes/shading.h"
#include "renderer/passes/sky.h"
#include "renderer/paths/paths.h"
#include "renderer/post/bloom.h"
#include "renderer/post/tone_map.h"
#include "renderer/rays/ray_scene.h"
#include "renderer/splats/splats.h"
#include "renderer/visibility/choice.h"
#include "renderer/visibility/visibility.h"

namespace offstage::frame {
namespace {

using passes::Batch;
using passes::Canvas;
using passes::Film;
using passes::Illumination;
using passes::PassContext;

constexpr uint32_t kOverviewPaths = 4;

rays::Needs needs_of(const PassContext& context) {
  return context.rays != nullptr ? context.rays->needs() : rays::Needs();
}

bool has_unlit_share(const PassContext& context) {
  return context.look.tone_map != scene::ToneMap::kNone && std::ranges::any_of(context.draws.all(), &Batch::unlit);
}

Canvas create_canvas(const PassContext& context, bool linear) {
  const auto create = [&](const char* name, DXGI_FORMAT format, gpu::Usage usage) {
    return context.create(name, format, usage, context.look.samples);
  };
  Canvas canvas{.color = create("color", DXGI_FORMAT_R16G16B16A16_FLOAT, gpu::Usage::kRenderTarget),
                .depth = create("depth", DXGI_FORMAT_D32_FLOAT, gpu::Usage::kDepth),
                .linear = linear || !context.draws.translucent().empty()};
  if (has_unlit_share(context))
    canvas.unlit_share = create("unlit share", DXGI_FORMAT_R8_UNORM, gpu::Usage::kRenderTarget);
  return canvas;
}

Illumination illuminate(const PassContext& whole) {
  Illumination light{.lights = passes::scene_lights(whole.scene, whole.camera)};
  std::ranges::copy(passes::suns(whole.lighting), std::back_inserter(light.lights));
  const rays::Needs needs = needs_of(whole);
  if (needs.occlusion) light.occlusion = add_occlusion(whole, passes::Receivers::kOpaque);
  if (needs.occlusion && needs.layers) light.layer_occlusion = add_occlusion(whole, passes::Receivers::kTranslucent);
  if (needs.shadows && whole.lighting.ground_shadow > 0) light.ground = add_ground_shadow(whole, light.lights);
  return light;
}

bool can_gather(const PassContext& context, const Illumination& light) {
  const auto needs_no_canvas = [&](const Batch& batch) {
    return batch.in_view == 0 || (batch.binned() && context.resident.coverage(batch) == materials::Coverage::kNone);
  };
  return (!light.ground || light.ground->under_all) && std::ranges::all_of(context.draws.all(), needs_no_canvas);
}

// With `linear`, there is a linear film too.
Film rasterise(const PassContext& whole, const PassContext& tile, const Illumination& light, bool linear) {
  const Canvas canvas = create_canvas(tile, linear);
  const double work = work_of(tile, light.lights);
  const bool gathers = can_gather(tile, light);
  const std::optional<visibility::Visibility> visibility =
      visibility::is_chosen(whole, work, gathers) ? visibility::create_visibility(tile, work) : std::nullopt;
  if (visibility && gathers) {
    const Film film = create_stored_film(tile, canvas.unlit_share.has_value(), linear);
    add_bins(tile, *visibility, canvas, light, film);
    return film;
  }

  if (visibility) {
    add_bins(tile, *visibility, canvas, light, std::nullopt);
    add_lines(tile, canvas, light);
  } else {
    add_opaque(tile, canvas, light);
  }
  if (tile.lighting.skybox) add_sky(tile, canvas);
  if (light.ground) add_ground(tile, canvas, light);
  add_fringes(tile, canvas, light);
  add_blended_lines(tile, canvas, light);
  splats::add_colors(tile, canvas, needs_of(tile).layers);
  return needs_of(tile).layers ? layers::add_layers(tile, canvas, light, linear) : add_film(tile, canvas, linear);
}

Film trace(const PassContext& tile, const Illumination& light, bool linear, uint32_t paths) {
  paths::Exposure exposure{.paths = paths, .unlit_share = has_unlit_share(tile), .linear = linear};
  if (std::ranges::any_of(tile.draws.all(),
                          [](const Batch& batch) { return !batch.triangles() && batch.in_view > 0; })) {
    const Canvas canvas = create_canvas(tile, true);
    add_depth(tile, canvas);
    add_lines(tile, canvas, light);
    add_blended_lines(tile, canvas, light);
    const bool veiled = std::ranges::any_of(tile.draws.all(), &Batch::layered);
    splats::add_colors(tile, canvas, veiled);
    exposure.lines = veiled ? layers::add_layers(tile, canvas, light, true) : add_film(tile, canvas, true);
  }
  return paths::add_paths(tile, light, exposure);
}

Film expose(const PassContext& whole, const PassContext& tile, const Illumination& light, bool linear, uint32_t paths) {
  return needs_of(whole).paths ? trace(tile, light, linear, paths) : rasterise(whole, tile, light, linear);
}

}  // namespace

scene::Look effective_look(const scene::PosedScene& scene, const scene::Lighting& lighting, scene::Look look) {
  const auto unlit = [](const scene::Piece& piece) { return piece.material->shading == scene::Shading::kUnlit; };
  if (!lighting.skybox && std::ranges::all_of(scene.pieces, unlit)) look.tone_map = scene::ToneMap::kNone;
  if (look.background_image && !look.background) look.background = glm::vec3(1);
  return look;
}

void compose(const Tiles& tiles, const outputs::Wanted& wanted, std::optional<gpu::TextureId> window,
             const ReadBack& read_back) {
  const PassContext& whole = tiles.whole();
  const bool shaded = wanted.color || wanted.linear_color;
  const bool blooms = wanted.color && whole.look.bloom > 0;

  const Illumination light = shaded ? illuminate(whole) : Illumination();
  std::optional<gpu::TextureId> glow;
  if (blooms && tiles.split()) {
    const PassContext& overview = tiles.overview();
    const Film film = expose(overview, overview, light, true, std::min(whole.look.paths, kOverviewPaths));
    glow = post::add_bloom(overview, film.linear.value());
  }

  for (const PassContext* each : tiles.all()) {
    const PassContext& tile = *each;
    if (tiles.split()) tile.graph.start_part();
    if (const auto products = add_geometry(tile, wanted); !products.empty())
      read_back(tile, products, plan::Queue::kDirect);
    if (!shaded) continue;

    const bool blooms_itself = blooms && !tiles.split();
    const Film film = expose(whole, tile, light, wanted.linear_color || blooms_itself, tile.look.paths);
    if (wanted.linear_color) read_back(tile, {{&outputs::kLinearColor, film.linear.value()}}, plan::Queue::kDirect);
    if (!wanted.color) continue;

    if (blooms_itself) glow = post::add_bloom(tile, film.linear.value());
    const gpu::TextureId picture =
        window ? *window : tile.create("picture", DXGI_FORMAT_R8G8B8A8_UNORM, gpu::Usage::kStorage);
    post::add_tone_map(tile, film, glow, picture);
    if (!window) read_back(tile, {{&outputs::kColor, picture}}, plan::Queue::kCompute);
  }
}

}  // namespace offstage::frame
