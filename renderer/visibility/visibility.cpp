#include "renderer/visibility/visibility.h"

#include <algorithm>

#include "renderer/draw/samples.h"
#include "renderer/draw/split_pass.h"
#include "renderer/draw/triangle_source.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/passes/sky.h"
#include "renderer/visibility/gather.hlsl.h"
#include "renderer/visibility/raster.hlsl.h"
#include "renderer/visibility/shade.hlsl.h"
#include "renderer/visibility/spread.hlsl.h"

namespace offstage::visibility {
namespace {

using passes::Batch;
using passes::Canvas;
using passes::Illumination;
using passes::PassContext;

// Of what the same pixel costs when it is shaded forward.
constexpr double kShareOfWork = 0.6;

void add_raster(const PassContext& context, const Targets& targets, gpu::TextureId depth) {
  std::vector<passes::MeshDraw> draws;
  for (const Batch& batch : context.draws.opaque()) {
    if (!batch.binned()) continue;
    draws.push_back({&batch, passes::DrawStyle::coverage(batch)});
    draws.back().style.cut_out = passes::CutOut::kFilledPixels;
  }
  gpu::Variant variant{shaders::kRaster};
  flag_ids(variant, context.graph.desc(targets.ids).format);
  add_mesh_pass(context,
                {.pass = {.name = "visibility",
                          .colors = {{targets.ids, targets.depth ? plan::Load::kOverwrite : plan::Load::kClear}},
                          .depth = plan::DepthAttachment{depth, plan::Load::kClear}},
                 .view = context.view,
                 .work = 0.15,
                 .draws = std::move(draws),
                 .variants = [variant](gpu::CommandList&) { return std::vector{variant}; }});
}

void shade_bins(const PassContext& context, const Buffers& buffers, const Band& band, const Illumination& light,
                gpu::CommandList& list) {
  const gpu::BufferRange starts = context.graph.buffer(buffers.starts);
  const gpu::BufferRange colors = context.graph.buffer(buffers.colors);
  gpu::Variant unlit = passes::sampled_variant(shaders::kShade, context.look.samples);
  unlit.bindings.constants[0] = lit_view(context, light).upload(list);
  unlit.texture("STARTS", gpu::raw_view(list.device(), starts));
  unlit.texture("ITEMS", gpu::uint4_view(list.device(), context.graph.buffer(buffers.items)));
  unlit.storage("COLORS", gpu::float4_target(list.device(), colors));
  const gpu::Variant lit = lit_variant(context, unlit, light, list);

  list.writes_sparsely(*colors.buffer);  // Even if the band has no bin.
  for (uint32_t bin = 0; bin < context.draws.bins().size(); ++bin) {
    if (band.bins[bin].across == 0) continue;
    const Batch& batch = *context.draws.bins()[bin];
    gpu::Variant variant = batch.unlit() ? unlit : lit;
    variant.bindings.constants[1] = list.constants(band.constants(bin));
    add_triangle_source(variant, context.resident, batch);
    list.dispatch(variant.program(), variant.bindings, groups_of(starts, bin));
    list.writes_sparsely(*colors.buffer);
  }
}

void add_shade(const PassContext& context, const Visibility& visibility, const Band& band, const Illumination& light,
               plan::Queue queue) {
  const Buffers& buffers = visibility.buffers;
  plan::Pass pass{.name = "shade",
                  .queue = queue,
                  .reads = textures_of(light.occlusion),
                  .sized_by = {buffers.starts},
                  .writes = {buffers.colors},
                  .seconds = seconds_for(context, band.area, kShareOfWork * work_of(context, light.lights))};
  pass.reads.insert(pass.reads.end(), {buffers.starts, buffers.items});
  // It holds the bands for every pass that refers to one.
  context.graph.add(std::move(pass), [&context, visibility, &band, light](gpu::CommandList& list) {
    shade_bins(context, visibility.buffers, band, light, list);
  });
}

gpu::Variant reading_colors(const PassContext& context, const gpu::Shader& shader, const Buffers& buffers,
                            const Band& band, gpu::CommandList& list) {
  gpu::Variant variant = passes::sampled_variant(shader, context.look.samples);
  variant.bindings.constants = {context.view.upload(list), list.constants(band.constants())};
  variant.texture("COVERAGE", gpu::raw_view(list.device(), context.graph.buffer(buffers.coverage)));
  variant.texture("COLORS", gpu::float4_view(list.device(), context.graph.buffer(buffers.colors)));
  return variant;
}

void add_gather(const PassContext& context, const Buffers& buffers, const Band& band, const passes::Film& film,
                const Illumination& light, plan::Queue queue) {
  plan::Pass pass{.name = "gather",
                  .queue = queue,
                  .reads = {buffers.coverage, buffers.colors},
                  .writes = textures_of(film),
                  .continues = true,
                  .seconds = seconds_for(context, band.area, 0.1)};
  if (light.ground) pass.reads.push_back(light.ground->shadow);
  context.graph.add(std::move(pass), [=, &context, &band](gpu::CommandList& list) {
    gpu::Variant variant = reading_colors(context, shaders::kGather, buffers, band, list);
    variant.bindings.constants[0] = lit_view(context, light).upload(list);
    variant.sampler("SMOOTH_FILTER", {});
    if (context.lighting.skybox) bind_sky(context, variant);
    if (light.ground) variant.texture("GROUND_SHADOW", context.read(light.ground->shadow));
    bind_film(context, variant, film);
    variant.dispatch(list, band.area);
  });
}

void add_spread(const PassContext& context, const Buffers& buffers, const Band& band, const Canvas& canvas,
                plan::Load load) {
  plan::Pass pass = canvas.pass("spread");
  pass.depth.reset();
  for (plan::Attachment& color : pass.colors) color.load = load;
  pass.reads = {buffers.coverage, buffers.colors};
  pass.seconds = seconds_for(context, band.area, 0.2);
  context.graph.add(std::move(pass), [=, &context, &band](gpu::CommandList& list) {
    gpu::Variant variant = reading_colors(context, shaders::kSpread, buffers, band, list);
    variant.defines += canvas.variant(shaders::kSpread).defines;
    list.set_scissor(band.area);
    variant.draw_screen(list);
  });
}

}  // namespace

std::optional<Visibility> create_visibility(const PassContext& context, double work) {
  std::optional<std::vector<Band>> bands = cut_into_bands(context, kShareOfWork * work);
  if (!bands) return std::nullopt;
  return Visibility{
      .target = context.create("visibility", id_format(context.draws), gpu::Usage::kRenderTarget, context.look.samples),
      .buffers = create_buffers(context, *bands),
      .bands = std::make_shared<const std::vector<Band>>(*std::move(bands))};
}

void add_bins(const PassContext& context, const Visibility& visibility, const Canvas& canvas, const Illumination& light,
              const std::optional<passes::Film>& gathered) {
  // A GPU can shade there while it rasterises the next frame. Vulkan's queue families cannot share the
  // multisampled target that the sort reads.
  const bool aside = gathered && !context.device.adapter().software;
  const plan::Queue queue = aside ? plan::Queue::kCompute : plan::Queue::kDirect;
  Targets targets{.ids = visibility.target};
  if (context.pace.slow_clears) targets.depth = canvas.depth;
  add_raster(context, targets, canvas.depth);
  for (const Band& band : *visibility.bands) {
    add_sort(context, targets, visibility.buffers, band);
    add_shade(context, visibility, band, light, queue);
    if (gathered) {
      add_gather(context, visibility.buffers, band, *gathered, light, queue);
    } else {
      const bool first = &band == &visibility.bands->front();
      add_spread(context, visibility.buffers, band, canvas, first ? plan::Load::kOverwrite : plan::Load::kKeep);
    }
  }
}

}  // namespace offstage::visibility
