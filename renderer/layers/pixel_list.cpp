#include "renderer/layers/pixel_list.h"

#include "renderer/draw/split_pass.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/layers/pixel_list.hlsl.h"

namespace offstage::layers {
namespace {

constexpr uint32_t kRuns = 8;  // In a row, with a thread for each.

}  // namespace

PixelList create_pixel_list(const passes::PassContext& context, uint32_t most_rows) {
  gpu::Graph& graph = context.graph;
  return {.counts = graph.create_buffer("pixel counts", sizeof(uint32_t) * kRuns * most_rows),
          .pixels = graph.create_buffer("listed pixels", sizeof(uint32_t) * context.view.size().x * most_rows),
          .groups = graph.create_buffer("pixel groups", sizeof(glm::uvec4))};
}

void add_pixel_list(const passes::PassContext& context, const PixelList& list, gpu::TextureId marks,
                    const gpu::Rect& band, uint32_t threads) {
  const auto add = [&](plan::Pass pass, bool counts) {
    pass.seconds = seconds_for(context, band, 0.02);
    context.graph.add(std::move(pass), [=, &context](gpu::CommandList& commands) {
      gpu::Device& device = commands.device();
      gpu::Variant variant{shaders::kPixelList};
      variant.bindings.constants[1] =
          commands.constants(std::array{band.x, band.y, band.width, band.height, threads, 0U, 0U, 0U});
      variant.texture("MARKS", context.read(marks));
      if (counts) {
        variant.storage("NEW_COUNTS", gpu::raw_target(device, context.graph.buffer(list.counts)));
      } else {
        variant.texture("COUNTS", gpu::uint4_view(device, context.graph.buffer(list.counts)));
        variant.storage("PIXELS", gpu::raw_target(device, context.graph.buffer(list.pixels)));
        variant.storage("GROUPS", gpu::raw_target(device, context.graph.buffer(list.groups)));
      }
      variant.dispatch(commands, {.width = kRuns, .height = band.height});
    });
  };
  add({.name = "count pixels", .reads = {marks}, .writes = {list.counts}}, true);
  add({.name = "list pixels", .reads = {marks, list.counts}, .writes = {list.pixels, list.groups}}, false);
}

}  // namespace offstage::layers
