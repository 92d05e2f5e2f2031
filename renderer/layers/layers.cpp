#include "renderer/layers/layers.h"

#include <algorithm>

#include "renderer/draw/samples.h"
#include "renderer/draw/split_pass.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/layers/compose.hlsl.h"
#include "renderer/layers/covered.hlsl.h"
#include "renderer/layers/follow.hlsl.h"
#include "renderer/layers/marks.hlsl.h"
#include "renderer/layers/pixel_list.h"
#include "renderer/passes/sky.h"
#include "renderer/rays/ray_scene.h"
#include "renderer/splats/splats.h"

namespace offstage::layers {
namespace {

using passes::Canvas;
using passes::Illumination;
using passes::PassContext;

constexpr uint64_t kSightBytes = 32;  // As sight.hlsli packs one.
constexpr double kUsualLayers = 3;

// As sight.hlsli declares them.
struct BandConstants {
  glm::uvec4 area{0};
  uint32_t by_sample = 0;
  glm::uvec3 unused{0};
};

BandConstants constants_of(const gpu::Rect& band, bool by_sample = false) {
  return {.area = {band.x, band.y, band.width, band.height}, .by_sample = by_sample ? 1U : 0U};
}

bool is_frosted(const passes::Batch& batch) {
  return batch.layered() && batch.transmits() && batch.material().roughness > 0;
}

class Layers {
 public:
  Layers(const PassContext& context, const Canvas& canvas, const Illumination& light)
      : context_(context), canvas_(canvas), light_(light), view_(lit_view(context, light)) {
    const uint32_t width = context.view.size().x;
    const uint32_t samples = context.look.samples;
    const uint32_t most_rows =
        std::min(std::max(context.pace.band_samples / samples / width / 8, 1U) * 8, context.view.size().y);
    work_ = kUsualLayers * (work_of(context, light.lights) + context.rays->work());
    const gpu::Rect area = context.view.area();
    bands_ = passes::bands_of(area, std::max(seconds_for(context, area, work_) / context.pace.part_seconds,
                                             static_cast<double>(area.height) / most_rows));
    list_ = create_pixel_list(context, most_rows);
    centres_ = context.graph.create_buffer("layers at centres", kSightBytes * width * context.view.size().y);
    samples_ = context.graph.create_buffer("layers at samples", kSightBytes * width * most_rows * samples);
  }

  void add(const passes::Film& film) const {
    const gpu::TextureId covered = add_marks("covered pixels", add_coverage(), false);
    for (const gpu::Rect& band : bands_) add_rays(covered, covered, band, false);
    const std::optional<gpu::TextureId> edges =
        context_.look.samples > 1 ? std::optional(add_marks("layer edges", covered, true)) : std::nullopt;
    for (const gpu::Rect& band : bands_) {
      if (edges) add_rays(covered, *edges, band, true);
      add_compose(covered, edges, band, film);
    }
  }

 private:
  gpu::TextureId add_coverage() const {
    const gpu::TextureId coverage =
        context_.create("layer coverage", DXGI_FORMAT_R8G8B8A8_UNORM, gpu::Usage::kRenderTarget, context_.look.samples);
    std::vector<passes::MeshDraw> draws;
    const rays::Needs& needs = context_.rays->needs();
    for (const passes::Batch& batch : context_.draws.all()) {
      if (batch.triangles() ? !batch.translucent() : !(needs.bends || needs.paths)) continue;
      // Within a volume the camera sees only its backs.
      const bool one_sided =
          !batch.material().double_sided && !materials::has_layer(batch.material(), scene::Layer::kVolume);
      draws.push_back({&batch,
                       {.cull = one_sided ? D3D12_CULL_MODE_BACK : D3D12_CULL_MODE_NONE,
                        .depth = gpu::Depth::kTestLeniently,
                        .blend = gpu::Blend::kPremultiplied}});
    }
    const plan::Pass pass{.name = "layer coverage",
                          .colors = {{coverage, plan::Load::kClear}},
                          .depth = plan::DepthAttachment{canvas_.depth}};
    add_mesh_pass(context_,
                  {.pass = pass,
                   .view = context_.view,
                   .work = 0.05,
                   .draws = std::move(draws),
                   .variants = [](gpu::CommandList&) { return std::vector{gpu::Variant{shaders::kCovered}}; }});
    if (needs.bends || needs.paths) splats::add_coverage(context_, pass);
    return coverage;
  }

  gpu::TextureId add_marks(const char* name, gpu::TextureId source, bool edges) const {
    const gpu::TextureId marks = context_.create(name, DXGI_FORMAT_R32_UINT, gpu::Usage::kStorage);
    plan::Pass pass{.name = name, .reads = {source}, .writes = {marks}};
    if (edges) pass.reads.push_back(centres_);
    add_compute_pass(context_, pass, view_, 0.1, [=, &context = context_, centres = centres_](gpu::CommandList& list) {
      gpu::Variant variant = passes::sampled_variant(shaders::kMarks, context.look.samples);
      variant.texture(edges ? "COVERED" : "COVERAGE", context.read(source));
      if (edges) variant.texture("CENTRES", gpu::uint4_view(list.device(), context.graph.buffer(centres)));
      variant.flag("LINES_ALONE", !edges && context.rays->needs().paths);
      variant.storage("MARKS", context.write(marks));
      return variant;
    });
    return marks;
  }

  gpu::Variant follower(gpu::CommandList& list) const {
    gpu::Variant variant = passes::sampled_variant(shaders::kFollow, context_.look.samples);
    bind_lights(context_, variant, light_.lights, list);
    context_.rays->bind(variant);
    context_.rays->add_surfaces(variant);
    if (light_.layer_occlusion) bind_occlusion(context_, variant, *light_.layer_occlusion);
    variant.texture("CANVAS_DEPTH", context_.read(canvas_.depth));
    if (!context_.rays->needs().bends) return variant;
    variant.flag("BENDS");
    if (light_.occlusion) bind_occlusion(context_, variant, *light_.occlusion, "OPAQUE_");
    if (light_.ground) variant.texture("GROUND_SHADOW", context_.read(light_.ground->shadow));
    if (context_.lighting.skybox) bind_sky(context_, variant);
    return variant;
  }

  void add_rays(gpu::TextureId covered, gpu::TextureId marks, const gpu::Rect& band, bool by_sample) const {
    add_pixel_list(context_, list_, marks, band, by_sample ? context_.look.samples : 1);
    const gpu::BufferId results = by_sample ? samples_ : centres_;
    plan::Pass pass{.name = "layers",
                    .reads = textures_of(light_.layer_occlusion),
                    .sized_by = {list_.groups},
                    .writes = {results},
                    .continues = !by_sample,
                    .seconds = seconds_for(context_, band, work_)};
    pass.reads.insert(pass.reads.end(), {list_.groups, list_.pixels, canvas_.depth, covered});
    if (context_.rays->needs().bends) {
      std::ranges::copy(textures_of(light_.occlusion), std::back_inserter(pass.reads));
      if (light_.ground) pass.reads.push_back(light_.ground->shadow);
    }
    context_.graph.add(std::move(pass), [=, self = *this](gpu::CommandList& list) {
      const gpu::Graph& graph = self.context_.graph;
      gpu::Variant variant = self.follower(list);
      variant.bindings.constants = {self.view_.upload(list), list.constants(constants_of(band, by_sample))};
      variant.texture("COVERED", self.context_.read(covered));
      variant.texture("PIXELS", gpu::raw_view(list.device(), graph.buffer(self.list_.pixels)));
      variant.texture("GROUPS", gpu::raw_view(list.device(), graph.buffer(self.list_.groups)));
      variant.storage("SIGHTS", gpu::uint4_target(list.device(), graph.buffer(results)));
      list.dispatch(variant.program(), variant.bindings, graph.buffer(self.list_.groups));
    });
  }

  void add_compose(gpu::TextureId covered, std::optional<gpu::TextureId> edges, const gpu::Rect& band,
                   const passes::Film& film) const {
    plan::Pass pass{.name = "film",
                    .reads = {canvas_.color, covered, centres_},
                    .writes = textures_of(film),
                    .continues = true,
                    .seconds = seconds_for(context_, band, 0.3)};
    if (canvas_.unlit_share) pass.reads.push_back(*canvas_.unlit_share);
    if (edges) pass.reads.insert(pass.reads.end(), {*edges, samples_});
    context_.graph.add(std::move(pass), [=, &context = context_, canvas = canvas_, centres = centres_,
                                         samples = samples_](gpu::CommandList& list) {
      gpu::Variant variant = passes::sampled_variant(shaders::kCompose, context.look.samples);
      variant.bindings.constants = {context.view.upload(list), list.constants(constants_of(band))};
      variant.flag("FROSTED",
                   context.rays->needs().bends && std::ranges::any_of(context.draws.translucent(), is_frosted));
      variant.texture("COLOR_SAMPLES", context.read(canvas.color));
      if (canvas.unlit_share) variant.texture("UNLIT_SAMPLES", context.read(*canvas.unlit_share));
      variant.texture("COVERED", context.read(covered));
      variant.texture("CENTRES", gpu::uint4_view(list.device(), context.graph.buffer(centres)));
      if (edges) {
        variant.texture("EDGES", context.read(*edges));
        variant.texture("SAMPLE_SIGHTS", gpu::uint4_view(list.device(), context.graph.buffer(samples)));
      }
      bind_film(context, variant, film);
      variant.dispatch(list, band);
    });
  }

  const PassContext& context_;
  Canvas canvas_;
  Illumination light_;
  passes::View view_;
  double work_ = 0;
  std::vector<gpu::Rect> bands_;
  PixelList list_;
  gpu::BufferId centres_ = 0;
  gpu::BufferId samples_ = 0;  // Of one band.
};

}  // namespace

passes::Film add_layers(const PassContext& context, const Canvas& canvas, const Illumination& light, bool linear) {
  const passes::Film film = create_stored_film(context, canvas.unlit_share.has_value(), linear);
  Layers(context, canvas, light).add(film);
  return film;
}

}  // namespace offstage::layers
