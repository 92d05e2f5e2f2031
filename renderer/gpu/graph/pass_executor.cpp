#include "renderer/gpu/graph/pass_executor.h"

#include <algorithm>

#include "renderer/gpu/device/resources.h"
#include "renderer/gpu/runtime/hresult.h"

namespace offstage::gpu {
namespace {

// In the order of plan::Begin and plan::End.
constexpr std::array kBeginTypes{
    D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_DISCARD,
    D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_NO_ACCESS};
constexpr std::array kEndTypes{
    D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_DISCARD, D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_PRESERVE,
    D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE, D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_NO_ACCESS};

D3D12_RENDER_PASS_BEGINNING_ACCESS beginning(const PassAccess& access, const D3D12_CLEAR_VALUE& clear) {
  D3D12_RENDER_PASS_BEGINNING_ACCESS result{.Type = kBeginTypes[static_cast<std::size_t>(access.begin)]};
  result.Clear.ClearValue = clear;
  return result;
}

D3D12_RENDER_PASS_ENDING_ACCESS ending(const PassAccess& access) {
  return {.Type = kEndTypes[static_cast<std::size_t>(access.end)]};
}

bool clears(const D3D12_RENDER_PASS_BEGINNING_ACCESS& access) {
  return access.Type == D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR;
}

bool idle(const D3D12_RENDER_PASS_BEGINNING_ACCESS& access) {
  return access.Type == D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_NO_ACCESS;
}

void discard(ID3D12GraphicsCommandList& list, const std::vector<PassDescs::Subresource>& planes) {
  for (const auto& [resource, index] : planes) {
    const D3D12_DISCARD_REGION region{.FirstSubresource = index, .NumSubresources = 1};
    list.DiscardResource(resource, &region);
  }
}

ComPtr<ID3D12GraphicsCommandList4> with_passes(ID3D12GraphicsCommandList& list) {
  ComPtr<ID3D12GraphicsCommandList4> newer;
  check_result(list.QueryInterface(IID_PPV_ARGS(&newer)), "asking for ID3D12GraphicsCommandList4");
  return newer;
}

}  // namespace

PassDescs::PassDescs(const RenderPass& pass) {
  if (pass.area) area_ = pass.area->native();
  resolves_.reserve(pass.colors.size());
  for (const ColorTarget& color : pass.colors) {
    const TextureDesc& desc = color.texture->desc();
    D3D12_CLEAR_VALUE clear{.Format = desc.format};
    std::ranges::copy(color.clear, std::begin(clear.Color));
    colors_.push_back({.cpuDescriptor = *color.texture->target(color.mip).descriptor,
                       .BeginningAccess = beginning(color.access, clear),
                       .EndingAccess = ending(color.access)});
    note_discards({color.texture->native(), color.mip}, color.access);
    if (color.access.end != plan::End::kResolve) continue;
    const Rect area = pass.area.value_or(Rect{.width = desc.width, .height = desc.height});
    resolves_.push_back({.DstX = area.x, .DstY = area.y, .SrcRect = area.native()});
    colors_.back().EndingAccess.Resolve = {.pSrcResource = color.texture->native(),
                                           .pDstResource = color.access.resolve_to->native(),
                                           .SubresourceCount = 1,
                                           .pSubresourceParameters = &resolves_.back(),
                                           .Format = desc.format,
                                           .ResolveMode = D3D12_RESOLVE_MODE_AVERAGE,
                                           .PreserveResolveSource = color.access.preserve_source ? TRUE : FALSE};
  }
  if (const auto& target = pass.depth) {
    D3D12_CLEAR_VALUE clear{.Format = target->texture->desc().format};
    clear.DepthStencil = {.Depth = target->clear_depth, .Stencil = target->clear_stencil};
    depth_ = {.cpuDescriptor = *target->texture->target().descriptor,
              .DepthBeginningAccess = beginning(target->depth, clear),
              .StencilBeginningAccess = beginning(target->stencil, clear),
              .DepthEndingAccess = ending(target->depth),
              .StencilEndingAccess = ending(target->stencil)};
    note_discards({target->texture->native(), 0}, target->depth);
    note_discards({target->texture->native(), 1}, target->stencil);
  }
}

void PassDescs::note_discards(const Subresource& plane, const PassAccess& access) {
  if (access.begin == plan::Begin::kDiscard) discarded_before_.push_back(plane);
  if (access.end == plan::End::kDiscard || (access.end == plan::End::kResolve && !access.preserve_source))
    discarded_after_.push_back(plane);
}

void NativeExecutor::begin(ID3D12GraphicsCommandList& list, const PassDescs& pass) const {
  with_passes(list)->BeginRenderPass(static_cast<UINT>(pass.colors().size()), pass.colors().data(), pass.depth(),
                                     D3D12_RENDER_PASS_FLAG_NONE);
}

void NativeExecutor::end(ID3D12GraphicsCommandList& list, const PassDescs& /*pass*/) const {
  with_passes(list)->EndRenderPass();
}

void LoweredExecutor::begin(ID3D12GraphicsCommandList& list, const PassDescs& pass) const {
  discard(list, pass.discarded_before());
  const UINT rects = pass.area() != nullptr ? 1 : 0;
  std::vector<D3D12_CPU_DESCRIPTOR_HANDLE> bound;
  for (const D3D12_RENDER_PASS_RENDER_TARGET_DESC& color : pass.colors()) {
    if (!idle(color.BeginningAccess)) bound.push_back(color.cpuDescriptor);
    if (clears(color.BeginningAccess)) {
      list.ClearRenderTargetView(color.cpuDescriptor, color.BeginningAccess.Clear.ClearValue.Color, rects, pass.area());
    }
  }
  const D3D12_RENDER_PASS_DEPTH_STENCIL_DESC* depth = pass.depth();
  if (depth != nullptr) {
    D3D12_CLEAR_FLAGS planes{};
    if (clears(depth->DepthBeginningAccess)) planes |= D3D12_CLEAR_FLAG_DEPTH;
    if (clears(depth->StencilBeginningAccess)) planes |= D3D12_CLEAR_FLAG_STENCIL;
    if (planes != 0) {
      list.ClearDepthStencilView(
          depth->cpuDescriptor, planes, depth->DepthBeginningAccess.Clear.ClearValue.DepthStencil.Depth,
          depth->StencilBeginningAccess.Clear.ClearValue.DepthStencil.Stencil, rects, pass.area());
    }
  }
  list.OMSetRenderTargets(static_cast<UINT>(bound.size()), bound.data(), FALSE,
                          depth != nullptr ? &depth->cpuDescriptor : nullptr);
}

void LoweredExecutor::end(ID3D12GraphicsCommandList& list, const PassDescs& pass) const {
  list.OMSetRenderTargets(0, nullptr, FALSE, nullptr);
  for (const D3D12_RENDER_PASS_RENDER_TARGET_DESC& color : pass.colors()) {
    if (color.EndingAccess.Type != D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE) continue;
    const D3D12_RENDER_PASS_ENDING_ACCESS_RESOLVE_PARAMETERS& resolve = color.EndingAccess.Resolve;
    const auto& subresources = *resolve.pSubresourceParameters;
    D3D12_RESOURCE_BARRIER barrier =
        transition_barrier(resolve.pSrcResource, subresources.SrcSubresource, D3D12_RESOURCE_STATE_RENDER_TARGET,
                           D3D12_RESOURCE_STATE_RESOLVE_SOURCE);
    list.ResourceBarrier(1, &barrier);
    list.ResolveSubresource(resolve.pDstResource, subresources.DstSubresource, resolve.pSrcResource,
                            subresources.SrcSubresource, resolve.Format);
    std::swap(barrier.Transition.StateBefore, barrier.Transition.StateAfter);
    list.ResourceBarrier(1, &barrier);
  }
  discard(list, pass.discarded_after());
}

D3D12_RESOURCE_BARRIER transition_barrier(ID3D12Resource* resource, uint32_t subresource, D3D12_RESOURCE_STATES before,
                                          D3D12_RESOURCE_STATES after) {
  D3D12_RESOURCE_BARRIER barrier{.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION};
  barrier.Transition = {.pResource = resource, .Subresource = subresource, .StateBefore = before, .StateAfter = after};
  return barrier;
}

}  // namespace offstage::gpu
