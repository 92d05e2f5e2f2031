// A command list's draws of vertices. Indexed ones that can share the bound buffers do, and a run of them becomes one
// call.
#include <algorithm>

#include "renderer/gpu/device/command_list.h"

namespace offstage::gpu {
namespace {

constexpr std::size_t kFewestIndirectDraws = 8;
constexpr uint64_t kFurthest = 1 << 30;  // That a view reaches beyond what its first draw needs.

// On towards the end of its buffer.
BufferRange extended(const BufferRange& range) {
  return {range.buffer, range.offset, std::max(range.size, std::min(range.buffer->size() - range.offset, kFurthest))};
}

std::optional<UINT> elements_into(const BufferRange& outer, const BufferRange& inner, uint32_t stride) {
  if (inner.buffer != outer.buffer || inner.offset < outer.offset) return std::nullopt;
  const uint64_t bytes = inner.offset - outer.offset;
  if (bytes % stride != 0 || bytes + inner.size > outer.size) return std::nullopt;
  return static_cast<UINT>(bytes / stride);
}

}  // namespace

// The first vertex and the first instance, if the bound streams hold these.
std::optional<std::array<UINT, 2>> CommandList::starts_within_bound(std::span<const VertexStream> streams) const {
  if (streams.size() != streams_.size()) return std::nullopt;
  std::array<std::optional<UINT>, 2> starts;
  for (std::size_t i = 0; i < streams.size(); ++i) {
    const std::optional<UINT> start = elements_into(streams_[i].range, streams[i].range, streams[i].stride);
    std::optional<UINT>& agreed = starts[streams[i].per_instance ? 1 : 0];
    if (!start || streams[i].stride != streams_[i].stride || agreed.value_or(*start) != *start) return std::nullopt;
    agreed = start;
  }
  return {{starts[0].value_or(0), starts[1].value_or(0)}};
}

void CommandList::bind_streams(std::span<const VertexStream> streams) {
  std::array<D3D12_VERTEX_BUFFER_VIEW, D3D12_IA_VERTEX_INPUT_RESOURCE_SLOT_COUNT> views;
  streams_.assign(streams.begin(), streams.end());
  for (std::size_t i = 0; i < streams.size(); ++i) {
    streams_[i].range = extended(streams[i].range);
    views[i] = {streams_[i].range.address(), streams_[i].range.view_size(), streams[i].stride};
  }
  list_->IASetVertexBuffers(0, static_cast<UINT>(streams.size()), views.data());
}

void CommandList::draw_vertices(std::span<const VertexStream> streams, uint32_t vertices, uint32_t instances) {
  if (trace_) trace_->inside_pass("a draw");
  for (const VertexStream& stream : streams)
    use(*stream.range.buffer, 0, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER);
  flush_draws();
  bind_streams(streams);
  list_->DrawInstanced(vertices, instances, 0, 0);
  ++draws_;
}

void CommandList::draw(std::span<const VertexStream> streams, const BufferRange& indices, uint32_t instances) {
  if (trace_) trace_->inside_pass("a draw");
  const auto starts = starts_within_bound(streams);
  const bool has_indices = elements_into(indices_, indices, sizeof(uint32_t)).has_value();
  if (!starts || trace_) {
    for (const VertexStream& stream : streams)
      use(*stream.range.buffer, 0, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER);
  }
  if (!has_indices || trace_) use(*indices.buffer, 0, D3D12_RESOURCE_STATE_INDEX_BUFFER);
  if (!starts || !has_indices) flush_draws();
  if (!starts) bind_streams(streams);
  if (!has_indices) {
    const uint64_t end = indices.offset + indices.size;
    indices_ = extended(end <= kFurthest ? BufferRange{indices.buffer, 0, end} : indices);
    const D3D12_INDEX_BUFFER_VIEW view{indices_.address(), indices_.view_size(), DXGI_FORMAT_R32_UINT};
    list_->IASetIndexBuffer(&view);
  }
  const auto count = static_cast<UINT>(indices.size / sizeof(uint32_t));
  const auto [first_vertex, first_instance] = starts.value_or(std::array<UINT, 2>{});
  waiting_draws_.push_back({count, instances, elements_into(indices_, indices, sizeof(uint32_t)).value(),
                            static_cast<INT>(first_vertex), first_instance});
  ++draws_;
  if (pipeline_->topology == D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST) triangles_ += uint64_t{count} / 3 * instances;
}

void CommandList::flush_draws() {
  // In an indirect draw, lavapipe 22.3 takes the indices to start where their buffer does.
  if (waiting_draws_.size() >= kFewestIndirectDraws && indices_.offset == 0) {
    const BufferRange arguments = upload(std::as_bytes(std::span(waiting_draws_)));
    use(*arguments.buffer, 0, D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT);
    list_->ExecuteIndirect(device_.draw_signature(), static_cast<UINT>(waiting_draws_.size()),
                           arguments.buffer->native(), arguments.offset, nullptr, 0);
  } else {
    for (const auto& [count, instances, first_index, first_vertex, first_instance] : waiting_draws_) {
      list_->DrawIndexedInstanced(count, instances, first_index, first_vertex, first_instance);
    }
  }
  waiting_draws_.clear();
}

}  // namespace offstage::gpu
