#include "renderer/visibility/sort.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "renderer/draw/samples.h"
#include "renderer/draw/split_pass.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/visibility/clear.hlsl.h"
#include "renderer/visibility/sort.hlsl.h"
#include "renderer/visibility/starts.hlsl.h"
#include "renderer/visibility/sum.hlsl.h"

namespace offstage::visibility {
namespace {

using passes::PassContext;

constexpr uint64_t kBinStartBytes = 32;
constexpr uint64_t kMostChunkStartBytes = 1 << 16;
constexpr int kTriangleBits = 20;
constexpr double kWork = 0.1;  // Of one of the two walks over the pixels.

// So that a scene which moves a little needs no new buffer.
uint64_t rounded_up(uint64_t bytes) { return std::bit_ceil(std::max<uint64_t>(bytes, 1 << 20)); }

void dispatch_list(gpu::CommandList& list, gpu::Variant variant, const Band& band, uint32_t threads) {
  variant.bindings.constants[1] = list.constants(band.constants());
  variant.dispatch(list, {.width = (threads + 63) / 64 * 8, .height = 8});
}

gpu::View bin_cells(gpu::CommandList& list, const Band& band) {
  return gpu::uint4_view(list.device(), list.upload(std::as_bytes(std::span(band.bins))));
}

void add_over_chunks(const PassContext& context, const plan::Pass& pass, const gpu::Shader& shader, const Band& band) {
  context.graph.add(pass, [&context, &band, shader, cells = pass.writes.front()](gpu::CommandList& list) {
    gpu::Variant variant{shader};
    variant.storage("CELLS", gpu::uint_target(list.device(), context.graph.buffer(cells)));
    dispatch_list(list, variant, band, band.constants().chunks);
  });
}

// `pass` has what only this walk over the pixels reads and writes, and `bind` binds that.
void add_walk(const PassContext& context, plan::Pass pass, const Targets& targets, gpu::BufferId cells,
              const Band& band, const std::function<void(gpu::Variant&, gpu::Device&)>& bind) {
  pass.reads.push_back(targets.ids);
  if (targets.depth) pass.reads.push_back(*targets.depth);
  pass.writes.push_back(cells);
  pass.continues = true;
  pass.seconds = seconds_for(context, band.area, kWork);
  context.graph.add(std::move(pass), [=, &context, &band](gpu::CommandList& list) {
    gpu::Variant variant = passes::sampled_variant(shaders::kSort, context.look.samples);
    variant.texture("VISIBILITY", context.read(targets.ids));
    flag_ids(variant, context.graph.desc(targets.ids).format);
    if (targets.depth) variant.texture("DEPTHS", context.read(*targets.depth));
    variant.texture("INSTANCE_TABLE", context.resident.tables().instances);
    variant.texture("BIN_CELLS", bin_cells(list, band));
    variant.storage("CELLS", gpu::uint_target(list.device(), context.graph.buffer(cells)));
    bind(variant, list.device());
    dispatch_list(list, variant, band, band.blocks());
  });
}

}  // namespace

// Clearing and drawing take as long as the target has bytes. Ids stay below the bits of a NaN or of -0.
DXGI_FORMAT id_format(const passes::DrawList& draws) {
  constexpr std::size_t kMostInstances = (0x7F800000 >> kTriangleBits) - 1;
  const auto fits = [](const passes::Batch& batch) {
    return batch.primitive->indices.size() / 3 <= 1U << kTriangleBits;
  };
  const bool narrow = draws.instances().size() <= kMostInstances && std::ranges::all_of(draws.opaque(), fits);
  return narrow ? DXGI_FORMAT_R32_UINT : DXGI_FORMAT_R32G32_UINT;
}

void flag_ids(gpu::Variant& variant, DXGI_FORMAT format) {
  if (format == DXGI_FORMAT_R32_UINT)
    variant.defines += gpu::define("NARROW_IDS") + gpu::define("TRIANGLE_BITS", kTriangleBits);
}

Buffers create_buffers(const PassContext& context, const std::vector<Band>& bands) {
  gpu::Graph& graph = context.graph;
  const uint64_t pixels = uint64_t{most_rows(context)} * context.view.size().x;
  const uint64_t cell_bytes = std::ranges::max(bands, {}, &Band::cell_bytes).cell_bytes();
  const uint64_t start_bytes = (kBinStartBytes * context.draws.bins().size()) + kMostChunkStartBytes;
  return {.cells = graph.create_buffer("cells", rounded_up(cell_bytes)),
          .starts = graph.create_buffer("starts", rounded_up(start_bytes)),
          .coverage = graph.create_buffer("coverage", pixels * sizeof(uint32_t)),
          .items = graph.create_buffer("items", pixels * context.look.samples * sizeof(glm::uvec4)),
          .colors = graph.create_buffer("item colors", pixels * context.look.samples * sizeof(glm::vec4))};
}

void add_sort(const PassContext& context, const Targets& targets, const Buffers& buffers, const Band& band) {
  gpu::Graph& graph = context.graph;
  add_over_chunks(context, {.name = "clear cells", .writes = {buffers.cells}}, shaders::kClear, band);
  add_walk(context, {.name = "count items", .writes = {buffers.coverage}}, targets, buffers.cells, band,
           [&graph, buffers](gpu::Variant& variant, gpu::Device& device) {
             variant.storage("COVERAGE", gpu::raw_target(device, graph.buffer(buffers.coverage)));
           });
  add_over_chunks(context, {.name = "sum cells", .writes = {buffers.cells}, .continues = true}, shaders::kSum, band);
  graph.add({.name = "find starts", .reads = {buffers.cells}, .writes = {buffers.starts}},
            [=, &graph, &band](gpu::CommandList& list) {
              gpu::Variant variant{shaders::kStarts};
              variant.texture("CELLS", gpu::raw_view(list.device(), graph.buffer(buffers.cells)));
              variant.texture("BIN_CELLS", bin_cells(list, band));
              variant.storage("STARTS", gpu::raw_target(list.device(), graph.buffer(buffers.starts)));
              dispatch_list(list, variant, band, std::max(band.constants().chunks, band.constants().bins));
            });
  add_walk(context, {.name = "list items", .reads = {buffers.starts}, .writes = {buffers.items}}, targets,
           buffers.cells, band, [&graph, buffers](gpu::Variant& variant, gpu::Device& device) {
             variant.texture("STARTS", gpu::raw_view(device, graph.buffer(buffers.starts)));
             variant.storage("ITEMS", gpu::uint4_target(device, graph.buffer(buffers.items)));
           });
}

gpu::BufferRange groups_of(const gpu::BufferRange& starts, uint32_t bin) {
  return {starts.buffer, bin * kBinStartBytes, sizeof(D3D12_DISPATCH_ARGUMENTS)};
}

}  // namespace offstage::visibility
