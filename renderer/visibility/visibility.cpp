#include "renderer/visibility/visibility.h"

#include <algorithm>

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
using passes::PassContext;
using passes::ShadingInputs;

// Of what the same pixel costs when it is shaded forward.
constexpr double kShareOfWork = 0.6;

void add_raster(const PassContext& context, gpu::TextureId target, gpu::TextureId depth, const passes::View& view) {
  std::vector<passes::MeshDraw> draws;
  for (const Batch& batch : context.draws.opaque()) {
    if (!batch.binned()) continue;
    draws.push_back({&batch, passes::DrawStyle::coverage(batch)});
    draws.back().style.cut_out = passes::CutOut::kFilledPixels;
  }
  add_mesh_pass(context, {.pass = {.name = "visibility",
                                   .colors = {{target, plan::Load::kClear}},
                                   .depth = plan::DepthAttachment{depth, plan::Load::kClear}},
                          .view = view,
                          .work = 0.15,
                          .draws = std::move(draws),
                          .variants = [](gpu::CommandList&) { return std::vector{gpu::Variant{shaders::kRaster}}; }});
}

void shade_bins(const PassContext& context, const Buffers& buffers, const Band& band, const ShadingInputs& inputs,
                gpu::CommandList& list) {
  const gpu::BufferRange starts = context.graph.buffer(buffers.starts);
  const gpu::BufferRange colors = context.graph.buffer(buffers.colors);
  gpu::Variant unlit = band_variant(shaders::kShade, context.look.samples);
  unlit.bindings.constants[0] = inputs.view.upload(list);
  unlit.texture("STARTS", gpu::raw_view(list.device(), starts));
  unlit.texture("ITEMS", gpu::uint4_view(list.device(), context.graph.buffer(buffers.items)));
  unlit.storage("COLORS", gpu::float4_target(list.device(), colors));
  const gpu::Variant lit = lit_variant(context, unlit, inputs, list);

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

void add_shade(const PassContext& context, const Visibility& visibility, const Band& band, const ShadingInputs& inputs,
               plan::Queue queue) {
  const Buffers& buffers = visibility.buffers;
  plan::Pass pass{.name = "shade",
                  .queue = queue,
                  .reads = textures_of(context, inputs),
                  .sized_by = {buffers.starts},
                  .writes = {buffers.colors},
                  .seconds = seconds_for(context, band.area, kShareOfWork * work_of(inputs))};
  pass.reads.insert(pass.reads.end(), {buffers.starts, buffers.items});
  // It holds the bands for every pass that refers to one.
  context.graph.add(std::move(pass), [&context, visibility, &band, inputs](gpu::CommandList& list) {
    shade_bins(context, visibility.buffers, band, inputs, list);
  });
}

gpu::Variant reading_colors(const PassContext& context, const gpu::Shader& shader, const Buffers& buffers,
                            const Band& band, gpu::CommandList& list) {
  gpu::Variant variant = band_variant(shader, context.look.samples);
  variant.bindings.constants = {context.view.upload(list), list.constants(band.constants())};
  variant.texture("COVERAGE", gpu::raw_view(list.device(), context.graph.buffer(buffers.coverage)));
  variant.texture("COLORS", gpu::float4_view(list.device(), context.graph.buffer(buffers.colors)));
  return variant;
}

void add_gather(const PassContext& context, const Buffers& buffers, const Band& band, const Gathered& gathered,
                plan::Queue queue) {
  const passes::Film& film = gathered.film;
  const std::optional<passes::Ground>& ground = gathered.ground;
  plan::Pass pass{.name = "gather",
                  .queue = queue,
                  .reads = {buffers.coverage, buffers.colors},
                  .writes = {film.color},
                  .continues = true,
                  .seconds = seconds_for(context, band.area, 0.1)};
  if (film.unlit_share) pass.writes.push_back(*film.unlit_share);
  if (film.linear) pass.writes.push_back(*film.linear);
  if (ground) pass.reads.push_back(ground->light);
  context.graph.add(std::move(pass), [=, &context, &band](gpu::CommandList& list) {
    struct Constants {
      BandConstants band;
      passes::GroundConstants ground;
    };
    gpu::Variant variant = reading_colors(context, shaders::kGather, buffers, band, list);
    variant.bindings.constants[1] =
        list.constants(Constants{band.constants(), ground.value_or(passes::Ground()).constants});
    variant.sampler("SMOOTH_FILTER", {});
    if (context.lighting.skybox) bind_sky(context, variant);
    if (ground) variant.texture("GROUND_LIGHT", context.read(ground->light));
    variant.storage("FILM", context.write(film.color));
    if (film.unlit_share) variant.storage("UNLIT_FILM", context.write(*film.unlit_share));
    if (film.linear) variant.storage("LINEAR_FILM", context.write(*film.linear));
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
      .target = context.create("visibility", DXGI_FORMAT_R32G32_UINT, gpu::Usage::kRenderTarget, context.look.samples),
      .buffers = create_buffers(context, *bands),
      .bands = std::make_shared<const std::vector<Band>>(*std::move(bands))};
}

passes::Film create_gathered_film(const PassContext& context, const Canvas& canvas, bool linear) {
  const auto create = [&](const char* name, DXGI_FORMAT format) {
    return context.create(name, format, gpu::Usage::kStorage);
  };
  passes::Film film{.color = create("film", DXGI_FORMAT_R16G16B16A16_FLOAT)};
  if (canvas.unlit_share) film.unlit_share = create("film unlit share", DXGI_FORMAT_R32_FLOAT);
  if (linear) film.linear = create("linear film", DXGI_FORMAT_R16G16B16A16_FLOAT);
  return film;
}

void add_bins(const PassContext& context, const Visibility& visibility, const Canvas& canvas,
              const ShadingInputs& inputs, const std::optional<Gathered>& gathered) {
  // A GPU can shade there while it rasterises the next frame. Vulkan's queue families cannot share a shadow map, nor
  // the multisampled target that the sort reads.
  const bool aside = gathered && !context.device.adapter().software && !inputs.light_shadows;
  const plan::Queue queue = aside ? plan::Queue::kCompute : plan::Queue::kDirect;
  add_raster(context, visibility.target, canvas.depth, inputs.view);
  for (const Band& band : *visibility.bands) {
    add_sort(context, visibility.target, visibility.buffers, band);
    add_shade(context, visibility, band, inputs, queue);
    if (gathered) {
      add_gather(context, visibility.buffers, band, *gathered, queue);
    } else {
      const bool first = &band == &visibility.bands->front();
      add_spread(context, visibility.buffers, band, canvas, first ? plan::Load::kOverwrite : plan::Load::kKeep);
    }
  }
}

}  // namespace offstage::visibility
