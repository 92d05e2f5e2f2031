#include "renderer/frame/compose.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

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

// What stays the same from one round to the next.
struct SharedTargets {
  passes::Canvas canvas;
  std::optional<passes::ScreenOcclusion> screen_occlusion;
  std::optional<passes::ShadowAtlas> light_shadows;
  std::optional<passes::ShadowAtlas> environment_shadows;
  std::optional<passes::Ground> ground;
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

void create_shadow_atlases(const PassContext& context, SharedTargets& shared) {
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

SharedTargets create_shared_targets(const PassContext& context, bool linear,
                                    std::optional<passes::ScreenOcclusion> screen_occlusion) {
  SharedTargets shared{.canvas = create_canvas(context, linear), .screen_occlusion = screen_occlusion};
  create_shadow_atlases(context, shared);
  if (!passes::ground_bounds(context.scene, context.lighting).empty()) shared.ground = add_ground_light(context);

  const std::span<const Batch> all = context.draws.translucent();
  const auto first = std::ranges::find_if(all, &Batch::shows_glass);
  shared.blended = all;
  if (first != all.end()) {
    const auto last = std::ranges::find_if(all.rbegin(), all.rend(), &Batch::shows_glass).base();
    shared.behind_glass = {all.begin(), first};
    shared.glass = {first, last};
    shared.blended = {last, all.end()};
    shared.backdrop = create_backdrop(context, shared.canvas);
  }
  return shared;
}

// The view of one round, with the shadow maps drawn that its lights need.
passes::ShadingInputs light_round(const PassContext& context, const SharedTargets& shared,
                                  std::optional<uint32_t> round) {
  passes::ShadingInputs inputs{
      .view =
          round ? passes::make_view(context.camera, context.lighting, context.look, jitter_of(*round)) : context.view,
      .light_shadows = shared.light_shadows,
      .environment_shadows = shared.environment_shadows,
      .screen_occlusion = shared.screen_occlusion};
  if (shared.environment_shadows) {
    inputs.view.lights = passes::environment_lights(context, round.value_or(0));
    add_shadows(context, "environment shadows", *shared.environment_shadows, inputs.view.lights);
  }
  const std::vector<passes::LightConstants> lights = passes::scene_lights(context, round);
  if (shared.light_shadows) add_shadows(context, "shadows", *shared.light_shadows, lights);
  inputs.view.lights.insert(inputs.view.lights.end(), lights.begin(), lights.end());
  inputs.view.constants.light_count = static_cast<uint32_t>(lights.size());
  return inputs;
}

void draw_round(const PassContext& context, const SharedTargets& shared, passes::ShadingInputs inputs) {
  const passes::Canvas& canvas = shared.canvas;
  plan::Pass opaque = canvas.pass("opaque");
  for (plan::Attachment& color : opaque.colors)
    color.load = context.lighting.skybox ? plan::Load::kOverwrite : plan::Load::kClear;
  opaque.depth = {canvas.depth, plan::Load::kClear};
  add_shading(context, canvas, std::move(opaque), context.draws.opaque(), inputs);
  if (context.lighting.skybox) add_sky(context, canvas, inputs.view);
  if (shared.ground) add_ground(context, canvas, *shared.ground, inputs.view);
  add_fringes(context, canvas, inputs);

  inputs.screen_occlusion.reset();  // It was computed for the opaque surfaces behind these.
  if (!shared.behind_glass.empty()) add_shading(context, canvas, canvas.pass("blended"), shared.behind_glass, inputs);
  if (shared.backdrop) {
    add_backdrop(context, canvas, *shared.backdrop);
    passes::ShadingInputs refracting = inputs;
    refracting.backdrop = shared.backdrop;
    add_shading(context, canvas, canvas.pass("transmission"), shared.glass, refracting);
  }
  if (!shared.blended.empty()) add_shading(context, canvas, canvas.pass("blended"), shared.blended, inputs);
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

void compose(const PassContext& context, const outputs::Wanted& wanted, gpu::TextureId picture,
             const ReadBack& read_back) {
  const bool shaded = wanted.color || wanted.linear_color;
  const bool blooms = wanted.color && context.look.bloom > 0;
  const bool linear_film = wanted.linear_color || blooms;
  const uint32_t rounds = high_quality(context) ? passes::kRounds : 1;

  std::optional<passes::ScreenOcclusion> occlusion;
  if (shaded && occludes(context)) occlusion = post::add_ambient_occlusion(context, add_occluders(context));
  if (const auto products = add_geometry(context, wanted); !products.empty()) read_back(products, plan::Queue::kDirect);
  if (!shaded) return;

  const SharedTargets shared = create_shared_targets(context, linear_film || rounds > 1, occlusion);
  const passes::Film film = create_film(context, shared.canvas, linear_film, rounds);
  for (uint32_t round = 0; round < rounds; ++round) {
    draw_round(context, shared, light_round(context, shared, rounds > 1 ? std::optional(round) : std::nullopt));
    add_film(context, shared.canvas, film);
  }
  if (wanted.linear_color) read_back({{&outputs::kLinearColor, film.linear.value()}}, plan::Queue::kDirect);
  if (!wanted.color) return;

  const auto glow = blooms && film.linear ? std::optional(post::add_bloom(context, *film.linear)) : std::nullopt;
  post::add_tone_map(context, film, glow, picture);
  read_back({{&outputs::kColor, picture}}, plan::Queue::kCompute);
}

}  // namespace offstage::frame
