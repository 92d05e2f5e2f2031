#include "renderer/paths/paths.h"

#include <algorithm>

#include "renderer/draw/reduced_view.h"
#include "renderer/draw/split_pass.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/passes/sky.h"
#include "renderer/paths/denoise.h"
#include "renderer/paths/develop.hlsl.h"
#include "renderer/paths/trace_paths.hlsl.h"
#include "renderer/rays/ray_scene.h"

namespace offstage::paths {
namespace {

using passes::PassContext;
using passes::View;

constexpr uint64_t kSumBytes = 22 * sizeof(float);  // As sums.hlsli keeps them.
// lavapipe ends a shader's loops after 65,535 rounds in all. A path takes some hundreds.
constexpr uint32_t kMostPathsAtOnce = 16;
constexpr double kUsualSurfaces = 2.5;
constexpr float kBrightestDot = 16;  // As exposed light.
constexpr float kNoLimit = 1e30F;

// As constants.hlsli declares them.
struct PathConstants {
  glm::uvec4 band{0};
  uint32_t first_path = 0;
  uint32_t end_path = 0;
  uint32_t paths = 0;
  uint32_t bounces = 0;
  float lens_radius = 0;
  float focus = 0;
  float sun_floor = kNoLimit;
  float brightest = kNoLimit;
  glm::uvec2 emitters{0};
  uint32_t skybox = 0;
  uint32_t denoised = 0;
};

PathConstants constants_of(const PassContext& context, uint32_t paths) {
  PathConstants constants{.paths = paths,
                          .bounces = context.look.bounces,
                          .lens_radius = static_cast<float>(context.camera.lens_radius),
                          .focus = static_cast<float>(context.camera.focus),
                          .emitters = context.rays->emitters(),
                          .skybox = context.lighting.skybox ? 1U : 0U};
  if (!context.look.denoise) return constants;
  constants.denoised = 1;
  constants.brightest = kBrightestDot;
  for (const scene::Sun& sun : context.lighting.environment->suns) {
    constants.sun_floor = std::min(constants.sun_floor, sun.floor * context.lighting.intensity);
  }
  return constants;
}

// A tile is traced with a margin for the denoiser, so that no seam shows.
View with_margin(const PassContext& context) {
  const std::optional<gpu::Rect>& tile = context.view.crop.tile;
  if (!tile || !context.look.denoise) return context.view;
  const glm::uvec2 corner(tile->x, tile->y);
  const glm::uvec2 from = glm::max(corner, kDenoiseReach) - kDenoiseReach;
  const glm::uvec2 to =
      glm::min(corner + context.view.size() + kDenoiseReach, glm::uvec2(context.view.constants.picture_size));
  return passes::make_view(context.camera, context.lighting, context.look,
                           {.tile = gpu::Rect{from.x, from.y, to.x - from.x, to.y - from.y}});
}

// Each band of rows gets all of its paths, a few at a time, before the next starts.
struct Schedule {
  uint32_t at_once = 1;
  uint32_t rounds = 1;  // For each band.
  uint32_t most_rows = 0;
  std::vector<gpu::Rect> bands;
};

Schedule schedule_of(const PassContext& context, const View& view, uint32_t paths) {
  const gpu::Rect area = view.area();
  const double work = kUsualSurfaces * (1 + (2 * context.rays->work()));
  const double fitting =
      context.pace.part_seconds / seconds_for(context, {.width = area.width, .height = passes::kBandRows}, work);
  Schedule schedule{.at_once =
                        static_cast<uint32_t>(std::clamp<double>(fitting, 1, std::min(paths, kMostPathsAtOnce)))};
  schedule.rounds = (paths + schedule.at_once - 1) / schedule.at_once;
  schedule.most_rows = std::min(std::max(context.pace.band_samples / 4 / view.size().x / 8, 1U) * 8, view.size().y);
  schedule.bands =
      passes::bands_of(area, std::max(seconds_for(context, area, work * schedule.at_once) / context.pace.part_seconds,
                                      static_cast<double>(area.height) / schedule.most_rows));
  return schedule;
}

// As sums.hlsli writes them.
struct Traced {
  Noisy noisy;
  gpu::TextureId albedo = 0;
  gpu::TextureId guide = 0;
  gpu::TextureId clean = 0;
  gpu::TextureId curved = 0;

  std::vector<std::pair<const char*, gpu::TextureId>> colors() const {
    return {{"NOISY", noisy.light}, {"OPEN", noisy.open}, {"ALBEDO", albedo}, {"CLEAN", clean}, {"CURVED", curved}};
  }
};

Traced add_tracing(const PassContext& context, const View& view, const passes::Illumination& light, uint32_t paths) {
  const auto create = [&](const char* name, DXGI_FORMAT format = DXGI_FORMAT_R16G16B16A16_FLOAT) {
    return create_storage(context, view, name, format);
  };
  const Traced traced{.noisy = {create("noisy light"), create("noisy opening", DXGI_FORMAT_R32_FLOAT)},
                      .albedo = create("albedo"),
                      .guide = create("normal and depth", DXGI_FORMAT_R32G32B32A32_FLOAT),
                      .clean = create("clean light"),
                      .curved = create("clean light on the curve")};
  const Schedule schedule = schedule_of(context, view, paths);
  const gpu::BufferId sums = context.graph.create_buffer("path sums", kSumBytes * view.size().x * schedule.most_rows);

  plan::Pass pass{.name = "paths",
                  .queue = plan::Queue::kCompute,
                  .writes = {sums, traced.guide},
                  .seconds = context.pace.part_seconds,
                  .repeats = uint64_t{schedule.rounds} * schedule.bands.size()};
  for (const auto& color : traced.colors()) pass.writes.push_back(color.second);
  if (light.ground) pass.reads.push_back(light.ground->shadow);
  context.graph.add(std::move(pass), [=, &context](gpu::CommandList& list) {
    const gpu::Rect& band = schedule.bands[context.graph.repeat() / schedule.rounds];
    PathConstants constants = constants_of(context, paths);
    constants.band = {band.x, band.y, band.width, band.height};
    constants.first_path = static_cast<uint32_t>(context.graph.repeat() % schedule.rounds) * schedule.at_once;
    constants.end_path = std::min(constants.first_path + schedule.at_once, paths);

    gpu::Variant variant{shaders::kTracePaths};
    variant.bindings.constants = {view.upload(list), list.constants(constants)};
    variant.flag("LENS", constants.lens_radius > 0);
    variant.flag("EMITTERS", constants.emitters.y > 0);
    bind_lights(context, variant, light.lights, list);
    bind_sky(context, variant);
    variant.texture("SKY_TABLE", context.sky_table);
    if (light.ground) variant.texture("GROUND_SHADOW", context.read(light.ground->shadow));
    context.rays->bind(variant);
    context.rays->add_surfaces(variant);
    variant.storage("SUMS", gpu::uint_target(list.device(), context.graph.buffer(sums)));
    variant.storage("GUIDE", context.write(traced.guide));
    for (const auto& [name, id] : traced.colors()) variant.storage(name, context.write(id));
    variant.dispatch(list, band);
  });
  return traced;
}

}  // namespace

passes::Film add_paths(const PassContext& context, const passes::Illumination& light, const Exposure& exposure) {
  // Paths find the environment's suns in its panorama.
  const passes::Illumination own{.lights = passes::scene_lights(context.scene, context.camera), .ground = light.ground};
  PassContext wider = context;
  wider.view = with_margin(context);
  const View view = lit_view(wider, own);
  Traced traced = add_tracing(context, view, own, exposure.paths);
  if (context.look.denoise) traced.noisy = add_denoise(context, view, traced.noisy, traced.guide);

  const passes::Film film = create_stored_film(context, exposure.unlit_share, exposure.linear);
  std::vector sources = traced.colors();
  if (const auto& lines = exposure.lines) {
    sources.emplace_back("LINES", lines->linear.value());
    if (lines->unlit_share) sources.emplace_back("UNLIT_LINES", *lines->unlit_share);
  }
  plan::Pass pass{.name = "film", .queue = plan::Queue::kCompute, .writes = textures_of(film)};
  for (const auto& source : sources) pass.reads.push_back(source.second);
  const glm::ivec4 margin(context.view.constants.tile_origin - view.constants.tile_origin, 0, 0);
  add_compute_pass(context, pass, context.view, 0.1, [=, &context](gpu::CommandList& list) {
    gpu::Variant variant{shaders::kDevelop};
    variant.bindings.constants[1] = list.constants(margin);
    for (const auto& [name, id] : sources) variant.texture(name, context.read(id));
    bind_film(context, variant, film);
    return variant;
  });
  return film;
}

}  // namespace offstage::paths
