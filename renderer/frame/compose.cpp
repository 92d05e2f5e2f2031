#include "renderer/frame/compose.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "renderer/draw/lights.h"
#include "renderer/passes/backdrop.h"
#include "renderer/passes/film.h"
#include "renderer/passes/geometry.h"
#include "renderer/passes/ground.h"
#include "renderer/passes/shading.h"
#include "renderer/passes/sky.h"
#include "renderer/post/ambient_occlusion.h"
#include "renderer/post/bloom.h"
#include "renderer/post/tone_map.h"
#include "renderer/visibility/choice.h"
#include "renderer/visibility/visibility.h"

namespace offstage::frame {
namespace {

using passes::Batch;
using passes::PassContext;

bool high_quality(const PassContext& context) { return context.look.quality == scene::Quality::kHigh; }

bool occludes(const PassContext& context) {
  return context.look.ambient_occlusion && !context.draws.bounds_in_view().empty();
}

// A lattice over the pixel, centred on it.
glm::dvec2 jitter_of(uint32_t round) {
  return (glm::dvec2(round, round * 7 % passes::kRounds) + 0.5) / static_cast<double>(passes::kRounds) - 0.5;
}

// What every tile is lit by.
struct SharedLight {
  std::optional<passes::ScreenOcclusion> screen_occlusion;
  std::optional<passes::ShadowAtlas> light_shadows;
  std::optional<passes::ShadowAtlas> environment_shadows;
  std::optional<passes::Ground> ground;
  std::optional<passes::Backdrop> backdrop;  // Of the overview.
};

// What a tile draws to, in round after round.
struct Targets {
  passes::Canvas canvas;
  std::optional<visibility::Visibility> visibility;
  std::optional<visibility::Gathered> gathered;
  std::optional<passes::Backdrop> backdrop;
  // The translucent batches, far to near, in three runs.
  std::span<const Batch> behind_glass;
  std::span<const Batch> glass;
  std::span<const Batch> blended;
};

passes::Canvas create_canvas(const PassContext& context, bool linear) {
  const auto create = [&](const char* name, DXGI_FORMAT format, gpu::Usage usage) {
    return context.create(name, format, usage, context.look.samples);
  };
  passes::Canvas canvas{.color = create("color", DXGI_FORMAT_R16G16B16A16_FLOAT, gpu::Usage::kRenderTarget),
                        .depth = create("depth", DXGI_FORMAT_D32_FLOAT, gpu::Usage::kDepth),
                        .linear = linear || !context.draws.translucent().empty()};
  if (context.look.tone_map != scene::ToneMap::kNone && std::ranges::any_of(context.draws.all(), &Batch::unlit)) {
    canvas.unlit_share = create("unlit share", DXGI_FORMAT_R8_UNORM, gpu::Usage::kRenderTarget);
  }
  return canvas;
}

void create_shadow_atlases(const PassContext& context, SharedLight& shared) {
  const uint32_t picture = std::bit_ceil(std::max(context.camera.width, context.camera.height));
  const std::vector<passes::LightConstants> lights = passes::scene_lights(context, std::nullopt);
  uint32_t tiles = 0;
  uint32_t left_out = 0;
  for (std::size_t i = 0; i < lights.size(); ++i) {
    tiles += static_cast<uint32_t>(lights[i].tiles);
    if (lights[i].tiles == 0 && context.scene.lights[i].shadows) ++left_out;
  }
  if (left_out > 0) {
    context.warnings.push_back(
        fmt::format("{} lights cast no shadow: there are {} shadow maps, and a point light takes 6", left_out,
                    passes::kShadowTiles));
  }
  if (tiles > 0)
    shared.light_shadows = create_shadow_atlas(context, "shadows", tiles, std::clamp(2 * picture, 512U, 2048U));
  if (high_quality(context) && occludes(context)) {
    shared.environment_shadows = create_shadow_atlas(context, "environment shadows", passes::kEnvironmentDirections,
                                                     std::clamp(picture / 2, 256U, 1024U));
  }
}

SharedLight share_light(const PassContext& whole) {
  SharedLight shared;
  if (occludes(whole)) shared.screen_occlusion = post::add_ambient_occlusion(whole, add_occluders(whole));
  create_shadow_atlases(whole, shared);
  if (!passes::ground_bounds(whole.scene, whole.lighting).empty()) shared.ground = add_ground_light(whole);
  return shared;
}

passes::ShadingInputs inputs_of(const PassContext& context, const SharedLight& light,
                                const std::vector<passes::LightConstants>& lights, glm::dvec2 jitter = {}) {
  passes::ShadingInputs inputs{
      .view = passes::make_view(context.camera, context.lighting, context.look, context.view.crop, jitter),
      .light_shadows = light.light_shadows,
      .environment_shadows = light.environment_shadows,
      .screen_occlusion = light.screen_occlusion};
  inputs.view.lights = lights;
  inputs.view.constants.light_count =
      static_cast<uint32_t>(lights.size()) - (light.environment_shadows ? passes::kEnvironmentDirections : 0);
  return inputs;
}

bool can_gather(const PassContext& context, const SharedLight& light) {
  const auto needs_no_canvas = [&](const Batch& batch) {
    return batch.in_view == 0 || (batch.binned() && context.resident.coverage(batch) == materials::Coverage::kNone);
  };
  return !high_quality(context) && (!light.ground || light.ground->under_all) &&
         std::ranges::all_of(context.draws.all(), needs_no_canvas);
}

// With `linear`, there is a linear film too.
Targets create_targets(const PassContext& whole, const PassContext& context, const SharedLight& light,
                       const std::vector<passes::LightConstants>& lights, bool linear) {
  Targets targets{.canvas = create_canvas(context, linear || high_quality(context))};
  const double work = work_of(inputs_of(context, light, lights));
  const bool gathers = can_gather(context, light);
  if (visibility::is_chosen(whole, work, gathers)) targets.visibility = visibility::create_visibility(context, work);
  if (targets.visibility && gathers) {
    targets.gathered = {visibility::create_gathered_film(context, targets.canvas, linear), light.ground};
  }

  const std::span<const Batch> all = context.draws.translucent();
  const auto first = std::ranges::find_if(all, &Batch::shows_glass);
  targets.blended = all;
  if (first != all.end()) {
    const auto last = std::ranges::find_if(all.rbegin(), all.rend(), &Batch::shows_glass).base();
    targets.behind_glass = {all.begin(), first};
    targets.glass = {first, last};
    targets.blended = {last, all.end()};
    targets.backdrop =
        light.backdrop ? with_own_pixels(context, *light.backdrop) : create_backdrop(context, targets.canvas);
  }
  return targets;
}

// Draws the shadow maps that the lights of one round need.
std::vector<passes::LightConstants> light_round(const PassContext& whole, const SharedLight& shared,
                                                std::optional<uint32_t> round) {
  std::vector<passes::LightConstants> all;
  if (shared.environment_shadows) {
    all = passes::environment_lights(whole, round.value_or(0));
    add_shadows(whole, "environment shadows", *shared.environment_shadows, all);
  }
  const std::vector<passes::LightConstants> lights = passes::scene_lights(whole, round);
  if (shared.light_shadows) add_shadows(whole, "shadows", *shared.light_shadows, lights);
  all.insert(all.end(), lights.begin(), lights.end());
  return all;
}

plan::Pass first_pass(const PassContext& context, const passes::Canvas& canvas) {
  plan::Pass opaque = canvas.pass("opaque");
  for (plan::Attachment& color : opaque.colors) {
    color.load = context.lighting.skybox ? plan::Load::kOverwrite : plan::Load::kClear;
  }
  opaque.depth = {canvas.depth, plan::Load::kClear};
  return opaque;
}

void draw_round(const PassContext& context, const SharedLight& light, const Targets& targets,
                const std::vector<passes::LightConstants>& lights, glm::dvec2 jitter = {}) {
  passes::ShadingInputs inputs = inputs_of(context, light, lights, jitter);
  const passes::Canvas& canvas = targets.canvas;
  if (targets.visibility) {
    add_bins(context, *targets.visibility, canvas, inputs, targets.gathered);
    if (targets.gathered) return;
    add_lines(context, canvas, inputs);
  } else {
    add_shading(context, canvas, first_pass(context, canvas), context.draws.opaque(), inputs);
  }
  if (context.lighting.skybox) add_sky(context, canvas, inputs.view);
  if (light.ground) add_ground(context, canvas, *light.ground, inputs.view);
  add_fringes(context, canvas, inputs);

  inputs.screen_occlusion.reset();  // It was computed for the opaque surfaces behind these.
  if (!targets.behind_glass.empty()) add_shading(context, canvas, canvas.pass("blended"), targets.behind_glass, inputs);
  if (targets.backdrop) add_backdrop(context, canvas, *targets.backdrop);
  if (!targets.glass.empty()) {
    passes::ShadingInputs refracting = inputs;
    refracting.backdrop = targets.backdrop;
    add_shading(context, canvas, canvas.pass("transmission"), targets.glass, refracting);
  }
  if (!targets.blended.empty()) add_shading(context, canvas, canvas.pass("blended"), targets.blended, inputs);
}

// `lights` are those of a frame of one round.
passes::Film expose(const PassContext& whole, const PassContext& tile, const SharedLight& light,
                    const std::vector<passes::LightConstants>& lights, bool linear, uint32_t rounds) {
  const Targets targets = create_targets(whole, tile, light, lights, linear);
  const passes::Film film =
      targets.gathered ? targets.gathered->film : create_film(tile, targets.canvas, linear, rounds);
  for (uint32_t round = 0; round < rounds; ++round) {
    if (rounds == 1) {
      draw_round(tile, light, targets, lights);
    } else {
      draw_round(tile, light, targets, light_round(whole, light, round), jitter_of(round));
    }
    if (!targets.gathered) add_film(tile, targets.canvas, film);
  }
  return film;
}

// One round of the overview, twice. It leaves its backdrop in `light`, and gives its glow. What nobody reads is not
// drawn.
gpu::TextureId add_overview(const PassContext& overview, SharedLight& light,
                            std::vector<passes::LightConstants> lights) {
  SharedLight plain = light;
  if (std::exchange(plain.environment_shadows, std::nullopt)) {
    lights.erase(lights.begin(), lights.begin() + passes::kEnvironmentDirections);
  }
  Targets behind = create_targets(overview, overview, plain, lights, true);
  behind.glass = behind.blended = {};
  draw_round(overview, plain, behind, lights);
  light.backdrop = behind.backdrop;

  return post::add_bloom(overview, expose(overview, overview, plain, lights, true, 1).linear.value());
}

}  // namespace

scene::Look effective_look(const scene::PosedScene& scene, const scene::Lighting& lighting, scene::Look look) {
  if (std::ranges::all_of(scene.pieces,
                          [](auto& piece) { return piece.material->shading == scene::Shading::kUnlit; })) {
    look.ambient_occlusion = false;
    if (!lighting.skybox) look.tone_map = scene::ToneMap::kNone;
  }
  return look;
}

void compose(const Tiles& tiles, const outputs::Wanted& wanted, std::optional<gpu::TextureId> window,
             const ReadBack& read_back) {
  const PassContext& whole = tiles.whole();
  const bool shaded = wanted.color || wanted.linear_color;
  const bool blooms = wanted.color && whole.look.bloom > 0;

  SharedLight light = shaded ? share_light(whole) : SharedLight();
  const std::vector<passes::LightConstants> lights = light_round(whole, light, std::nullopt);
  std::optional<gpu::TextureId> glow;
  if (shaded && tiles.split()) glow = add_overview(tiles.overview(), light, lights);

  for (const PassContext* each : tiles.all()) {
    const PassContext& tile = *each;
    if (tiles.split()) tile.graph.start_part();
    if (const auto products = add_geometry(tile, wanted); !products.empty())
      read_back(tile, products, plan::Queue::kDirect);
    if (!shaded) continue;

    const bool blooms_itself = blooms && !tiles.split();
    const passes::Film film = expose(whole, tile, light, lights, wanted.linear_color || blooms_itself,
                                     high_quality(tile) ? passes::kRounds : 1);
    if (wanted.linear_color) read_back(tile, {{&outputs::kLinearColor, film.linear.value()}}, plan::Queue::kDirect);
    if (!wanted.color) continue;

    if (blooms_itself) glow = post::add_bloom(tile, film.linear.value());
    const gpu::TextureId picture =
        window ? *window : tile.create("picture", DXGI_FORMAT_R8G8B8A8_UNORM, gpu::Usage::kStorage);
    post::add_tone_map(tile, film, blooms ? glow : std::nullopt, picture);
    if (!window) read_back(tile, {{&outputs::kColor, picture}}, plan::Queue::kCompute);
  }
}

}  // namespace offstage::frame
