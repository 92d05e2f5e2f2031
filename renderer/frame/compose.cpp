#include "renderer/frame/compose.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "renderer/passes/backdrop.h"
#include "renderer/passes/film.h"
#include "renderer/passes/geometry.h"
#include "renderer/passes/ground.h"
#include "renderer/passes/lights.h"
#include "renderer/passes/shading.h"
#include "renderer/passes/sky.h"
#include "renderer/post/ambient_occlusion.h"
#include "renderer/post/bloom.h"
#include "renderer/post/tone_map.h"

namespace offstage::frame {
namespace {

using passes::Batch;
using passes::Stage;

bool high_quality(const Stage& stage) { return stage.look.quality == scene::Quality::kHigh; }

bool occludes(const Stage& stage) { return stage.look.ambient_occlusion && !stage.draws.bounds_in_view().empty(); }

// A lattice over the pixel, centred on it.
glm::dvec2 jitter_of(uint32_t round) {
  return (glm::dvec2(round, round * 7 % passes::kRounds) + 0.5) / static_cast<double>(passes::kRounds) - 0.5;
}

// What stays the same from one round to the next.
struct Set {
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

passes::Canvas create_canvas(const Stage& stage, bool linear) {
  const auto create = [&](const char* name, DXGI_FORMAT format, gpu::Usage usage) {
    return stage.create(name, format, usage, stage.look.samples);
  };
  passes::Canvas canvas{.color = create("color", DXGI_FORMAT_R16G16B16A16_FLOAT, gpu::Usage::kRenderTarget),
                        .depth = create("depth", DXGI_FORMAT_D32_FLOAT, gpu::Usage::kDepth),
                        .linear = linear || !stage.draws.translucent().empty()};
  if (stage.look.tone_map != scene::ToneMap::kNone && std::ranges::any_of(stage.draws.all(), &Batch::unlit)) {
    canvas.unlit_share = create("unlit share", DXGI_FORMAT_R8_UNORM, gpu::Usage::kRenderTarget);
  }
  return canvas;
}

void create_shadow_atlases(const Stage& stage, Set& set) {
  const uint32_t picture = std::bit_ceil(std::max(stage.camera.width, stage.camera.height));
  const std::vector<passes::LightConstants> lights = passes::scene_lights(stage, std::nullopt);
  uint32_t tiles = 0;
  uint32_t left_out = 0;
  for (std::size_t i = 0; i < lights.size(); ++i) {
    tiles += static_cast<uint32_t>(lights[i].tiles);
    if (lights[i].tiles == 0 && stage.scene.lights[i].shadows) ++left_out;
  }
  if (left_out > 0) {
    stage.warnings.push_back(
        fmt::format("{} lights cast no shadow: there are {} shadow maps, and a point light takes 6", left_out,
                    passes::kShadowTiles));
  }
  if (tiles > 0) set.light_shadows = create_shadow_atlas(stage, "shadows", tiles, std::clamp(2 * picture, 512U, 2048U));
  if (high_quality(stage) && occludes(stage)) {
    set.environment_shadows = create_shadow_atlas(stage, "environment shadows", passes::kEnvironmentDirections,
                                                  std::clamp(picture / 2, 256U, 1024U));
  }
}

Set create_set(const Stage& stage, bool linear, std::optional<passes::ScreenOcclusion> screen_occlusion) {
  Set set{.canvas = create_canvas(stage, linear), .screen_occlusion = screen_occlusion};
  create_shadow_atlases(stage, set);
  if (!passes::ground_bounds(stage.scene, stage.lighting).empty()) set.ground = add_ground_light(stage);

  const std::span<const Batch> all = stage.draws.translucent();
  const auto first = std::ranges::find_if(all, &Batch::shows_glass);
  set.blended = all;
  if (first != all.end()) {
    const auto last = std::ranges::find_if(all.rbegin(), all.rend(), &Batch::shows_glass).base();
    set.behind_glass = {all.begin(), first};
    set.glass = {first, last};
    set.blended = {last, all.end()};
    set.backdrop = create_backdrop(stage, set.canvas);
  }
  return set;
}

// The view of one round, with the shadow maps drawn that its lights need.
passes::ShadingInputs light_round(const Stage& stage, const Set& set, std::optional<uint32_t> round) {
  passes::ShadingInputs inputs{
      .view = round ? passes::make_view(stage.camera, stage.lighting, stage.look, jitter_of(*round)) : stage.view,
      .light_shadows = set.light_shadows,
      .environment_shadows = set.environment_shadows,
      .screen_occlusion = set.screen_occlusion};
  if (set.environment_shadows) {
    inputs.view.lights = passes::environment_lights(stage, round.value_or(0));
    add_shadows(stage, "environment shadows", *set.environment_shadows, inputs.view.lights);
  }
  const std::vector<passes::LightConstants> lights = passes::scene_lights(stage, round);
  if (set.light_shadows) add_shadows(stage, "shadows", *set.light_shadows, lights);
  inputs.view.lights.insert(inputs.view.lights.end(), lights.begin(), lights.end());
  inputs.view.constants.light_count = static_cast<uint32_t>(lights.size());
  return inputs;
}

void draw_round(const Stage& stage, const Set& set, passes::ShadingInputs inputs) {
  const passes::Canvas& canvas = set.canvas;
  plan::Pass opaque = canvas.pass("opaque");
  for (plan::Attachment& color : opaque.colors)
    color.load = stage.lighting.skybox ? plan::Load::kOverwrite : plan::Load::kClear;
  opaque.depth = {canvas.depth, plan::Load::kClear};
  add_shading(stage, canvas, std::move(opaque), stage.draws.opaque(), inputs);
  if (stage.lighting.skybox) add_sky(stage, canvas, inputs.view);
  if (set.ground) add_ground(stage, canvas, *set.ground, inputs.view);

  inputs.screen_occlusion.reset();  // It was computed for the opaque surfaces behind these.
  if (!set.behind_glass.empty()) add_shading(stage, canvas, canvas.pass("blended"), set.behind_glass, inputs);
  if (set.backdrop) {
    add_backdrop(stage, canvas, *set.backdrop);
    passes::ShadingInputs refracting = inputs;
    refracting.backdrop = set.backdrop;
    add_shading(stage, canvas, canvas.pass("transmission"), set.glass, refracting);
  }
  if (!set.blended.empty()) add_shading(stage, canvas, canvas.pass("blended"), set.blended, inputs);
}

void draw_geometry(const Stage& stage, const scene::Outputs& outputs, const ReadBack& read_back) {
  if (!outputs.depth && !outputs.normal && !outputs.id) return;
  const passes::GeometryTargets targets = add_geometry(stage, outputs);
  read_back({.depth = targets.depth, .normal = targets.normal, .id = targets.id}, plan::Queue::kDirect);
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

void compose(const Stage& stage, const scene::Outputs& outputs, gpu::TextureId picture, const ReadBack& read_back) {
  const bool shaded = outputs.color || outputs.linear_color;
  const bool blooms = outputs.color && stage.look.bloom > 0;
  const bool linear_film = outputs.linear_color || blooms;
  const uint32_t rounds = high_quality(stage) ? passes::kRounds : 1;

  // The geometry pass then runs while the compute queue works out the occlusion.
  std::optional<passes::ScreenOcclusion> occlusion;
  if (shaded && occludes(stage)) occlusion = post::add_ambient_occlusion(stage, add_occluders(stage));
  draw_geometry(stage, outputs, read_back);
  if (!shaded) return;

  const Set set = create_set(stage, linear_film || rounds > 1, occlusion);
  const passes::Film film = create_film(stage, set.canvas, linear_film, rounds);
  for (uint32_t round = 0; round < rounds; ++round) {
    draw_round(stage, set, light_round(stage, set, rounds > 1 ? std::optional(round) : std::nullopt));
    add_film(stage, set.canvas, film);
  }
  if (outputs.linear_color) read_back({.linear_color = film.linear}, plan::Queue::kDirect);
  if (!outputs.color) return;

  const auto glow = blooms && film.linear ? std::optional(post::add_bloom(stage, *film.linear)) : std::nullopt;
  post::add_tone_map(stage, film, glow, picture);
  read_back({.color = picture}, plan::Queue::kCompute);
}

}  // namespace offstage::frame
