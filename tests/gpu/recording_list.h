// A command list that runs nothing, and writes down every call.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "renderer/check/trace.h"
#include "renderer/d3d12.h"

namespace offstage::test {

class RecordingList final : public ID3D12GraphicsCommandList4 {
 public:
  std::vector<std::string> calls;
  ULONG references = 1;
  bool knows_render_passes = true;

  // What BeginRenderPass was given. Like a runtime, this reads the resolve parameters only when the pass ends.
  std::vector<D3D12_RENDER_PASS_RENDER_TARGET_DESC> colors;
  std::vector<D3D12_RENDER_PASS_DEPTH_STENCIL_DESC> depths;
  std::vector<D3D12_RENDER_PASS_ENDING_ACCESS_RESOLVE_SUBRESOURCE_PARAMETERS> resolves;

  ULONG STDMETHODCALLTYPE AddRef() override { return ++references; }
  ULONG STDMETHODCALLTYPE Release() override { return --references; }
  HRESULT STDMETHODCALLTYPE QueryInterface(REFIID id, void** object) override {
    ID3D12GraphicsCommandList4* self = this;
    const IID own = __uuidof(*self);
    *object = nullptr;
    if (!knows_render_passes || std::memcmp(&id, &own, sizeof own) != 0) return E_NOINTERFACE;
    *object = self;
    AddRef();
    return S_OK;
  }

  void STDMETHODCALLTYPE BeginRenderPass(UINT count, const D3D12_RENDER_PASS_RENDER_TARGET_DESC* targets,
                                         const D3D12_RENDER_PASS_DEPTH_STENCIL_DESC* depth,
                                         D3D12_RENDER_PASS_FLAGS flags) override {
    calls.push_back(fmt::format("BeginRenderPass flags {}", static_cast<int>(flags)));
    colors.assign(targets, targets + count);
    depths.assign(depth, depth != nullptr ? depth + 1 : depth);
  }
  void STDMETHODCALLTYPE EndRenderPass() override {
    calls.emplace_back("EndRenderPass");
    for (const auto& color : colors) {
      if (color.EndingAccess.Type != D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE) continue;
      const auto& resolve = color.EndingAccess.Resolve;
      resolves.insert(resolves.end(), resolve.pSubresourceParameters,
                      resolve.pSubresourceParameters + resolve.SubresourceCount);
    }
  }

  void STDMETHODCALLTYPE ClearRenderTargetView(D3D12_CPU_DESCRIPTOR_HANDLE view, const FLOAT* color, UINT rects,
                                               const D3D12_RECT*) override {
    calls.push_back(
        fmt::format("ClearRenderTargetView {} to {}, {} rects", view.ptr, fmt::join(color, color + 4, " "), rects));
  }
  void STDMETHODCALLTYPE ClearDepthStencilView(D3D12_CPU_DESCRIPTOR_HANDLE view, D3D12_CLEAR_FLAGS planes, FLOAT depth,
                                               UINT8 stencil, UINT rects, const D3D12_RECT*) override {
    calls.push_back(fmt::format("ClearDepthStencilView {} planes {} to {} {}, {} rects", view.ptr,
                                static_cast<int>(planes), depth, stencil, rects));
  }
  void STDMETHODCALLTYPE OMSetRenderTargets(UINT count, const D3D12_CPU_DESCRIPTOR_HANDLE* views, BOOL,
                                            const D3D12_CPU_DESCRIPTOR_HANDLE* depth) override {
    calls.emplace_back("OMSetRenderTargets");
    for (const auto& view : std::span(views, count)) calls.back() += fmt::format(" {}", view.ptr);
    if (depth != nullptr) calls.back() += fmt::format(" depth {}", depth->ptr);
  }
  void STDMETHODCALLTYPE ResourceBarrier(UINT count, const D3D12_RESOURCE_BARRIER* barriers) override {
    for (const auto& barrier : std::span(barriers, count)) {
      const D3D12_RESOURCE_TRANSITION_BARRIER& move = barrier.Transition;
      calls.push_back(fmt::format("ResourceBarrier {} {} > {}", fmt::ptr(move.pResource),
                                  check::state_name(move.StateBefore), check::state_name(move.StateAfter)));
    }
  }
  void STDMETHODCALLTYPE ResolveSubresource(ID3D12Resource* to, UINT, ID3D12Resource* from, UINT,
                                            DXGI_FORMAT) override {
    calls.push_back(fmt::format("ResolveSubresource {} > {}", fmt::ptr(from), fmt::ptr(to)));
  }
  void STDMETHODCALLTYPE DiscardResource(ID3D12Resource* resource, const D3D12_DISCARD_REGION* region) override {
    calls.push_back(fmt::format("DiscardResource {} subresource {}", fmt::ptr(resource), region->FirstSubresource));
  }

  // NOLINTBEGIN(bugprone-macro-parentheses)
#define OFFSTAGE_BY_NAME(Result, Name, parameters)    \
  Result STDMETHODCALLTYPE Name parameters override { \
    calls.emplace_back(#Name);                        \
    return Result();                                  \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  OFFSTAGE_BY_NAME(HRESULT, GetPrivateData, (REFGUID, UINT*, void*))
  OFFSTAGE_BY_NAME(HRESULT, SetPrivateData, (REFGUID, UINT, const void*))
  OFFSTAGE_BY_NAME(HRESULT, SetPrivateDataInterface, (REFGUID, const IUnknown*))
  OFFSTAGE_BY_NAME(HRESULT, SetName, (LPCWSTR))
  OFFSTAGE_BY_NAME(HRESULT, GetDevice, (REFIID, void**))
  OFFSTAGE_BY_NAME(D3D12_COMMAND_LIST_TYPE, GetType, ())
  OFFSTAGE_BY_NAME(HRESULT, Close, ())
  OFFSTAGE_BY_NAME(HRESULT, Reset, (ID3D12CommandAllocator*, ID3D12PipelineState*))
  OFFSTAGE_BY_NAME(void, ClearState, (ID3D12PipelineState*))
  OFFSTAGE_BY_NAME(void, DrawInstanced, (UINT, UINT, UINT, UINT))
  OFFSTAGE_BY_NAME(void, DrawIndexedInstanced, (UINT, UINT, UINT, INT, UINT))
  OFFSTAGE_BY_NAME(void, Dispatch, (UINT, UINT, UINT))
  OFFSTAGE_BY_NAME(void, CopyBufferRegion, (ID3D12Resource*, UINT64, ID3D12Resource*, UINT64, UINT64))
  OFFSTAGE_BY_NAME(void, CopyTextureRegion,
                   (const D3D12_TEXTURE_COPY_LOCATION*, UINT, UINT, UINT, const D3D12_TEXTURE_COPY_LOCATION*,
                    const D3D12_BOX*))
  OFFSTAGE_BY_NAME(void, CopyResource, (ID3D12Resource*, ID3D12Resource*))
  OFFSTAGE_BY_NAME(void, CopyTiles,
                   (ID3D12Resource*, const D3D12_TILED_RESOURCE_COORDINATE*, const D3D12_TILE_REGION_SIZE*,
                    ID3D12Resource*, UINT64, D3D12_TILE_COPY_FLAGS))
  OFFSTAGE_BY_NAME(void, IASetPrimitiveTopology, (D3D12_PRIMITIVE_TOPOLOGY))
  OFFSTAGE_BY_NAME(void, RSSetViewports, (UINT, const D3D12_VIEWPORT*))
  OFFSTAGE_BY_NAME(void, RSSetScissorRects, (UINT, const D3D12_RECT*))
  OFFSTAGE_BY_NAME(void, OMSetBlendFactor, (const FLOAT*))
  OFFSTAGE_BY_NAME(void, OMSetStencilRef, (UINT))
  OFFSTAGE_BY_NAME(void, SetPipelineState, (ID3D12PipelineState*))
  OFFSTAGE_BY_NAME(void, ExecuteBundle, (ID3D12GraphicsCommandList*))
  OFFSTAGE_BY_NAME(void, SetDescriptorHeaps, (UINT, ID3D12DescriptorHeap* const*))
  OFFSTAGE_BY_NAME(void, SetComputeRootSignature, (ID3D12RootSignature*))
  OFFSTAGE_BY_NAME(void, SetGraphicsRootSignature, (ID3D12RootSignature*))
  OFFSTAGE_BY_NAME(void, SetComputeRootDescriptorTable, (UINT, D3D12_GPU_DESCRIPTOR_HANDLE))
  OFFSTAGE_BY_NAME(void, SetGraphicsRootDescriptorTable, (UINT, D3D12_GPU_DESCRIPTOR_HANDLE))
  OFFSTAGE_BY_NAME(void, SetComputeRoot32BitConstant, (UINT, UINT, UINT))
  OFFSTAGE_BY_NAME(void, SetGraphicsRoot32BitConstant, (UINT, UINT, UINT))
  OFFSTAGE_BY_NAME(void, SetComputeRoot32BitConstants, (UINT, UINT, const void*, UINT))
  OFFSTAGE_BY_NAME(void, SetGraphicsRoot32BitConstants, (UINT, UINT, const void*, UINT))
  OFFSTAGE_BY_NAME(void, SetComputeRootConstantBufferView, (UINT, D3D12_GPU_VIRTUAL_ADDRESS))
  OFFSTAGE_BY_NAME(void, SetGraphicsRootConstantBufferView, (UINT, D3D12_GPU_VIRTUAL_ADDRESS))
  OFFSTAGE_BY_NAME(void, SetComputeRootShaderResourceView, (UINT, D3D12_GPU_VIRTUAL_ADDRESS))
  OFFSTAGE_BY_NAME(void, SetGraphicsRootShaderResourceView, (UINT, D3D12_GPU_VIRTUAL_ADDRESS))
  OFFSTAGE_BY_NAME(void, SetComputeRootUnorderedAccessView, (UINT, D3D12_GPU_VIRTUAL_ADDRESS))
  OFFSTAGE_BY_NAME(void, SetGraphicsRootUnorderedAccessView, (UINT, D3D12_GPU_VIRTUAL_ADDRESS))
  OFFSTAGE_BY_NAME(void, IASetIndexBuffer, (const D3D12_INDEX_BUFFER_VIEW*))
  OFFSTAGE_BY_NAME(void, IASetVertexBuffers, (UINT, UINT, const D3D12_VERTEX_BUFFER_VIEW*))
  OFFSTAGE_BY_NAME(void, SOSetTargets, (UINT, UINT, const D3D12_STREAM_OUTPUT_BUFFER_VIEW*))
  OFFSTAGE_BY_NAME(void, ClearUnorderedAccessViewUint,
                   (D3D12_GPU_DESCRIPTOR_HANDLE, D3D12_CPU_DESCRIPTOR_HANDLE, ID3D12Resource*, const UINT*, UINT,
                    const D3D12_RECT*))
  OFFSTAGE_BY_NAME(void, ClearUnorderedAccessViewFloat,
                   (D3D12_GPU_DESCRIPTOR_HANDLE, D3D12_CPU_DESCRIPTOR_HANDLE, ID3D12Resource*, const FLOAT*, UINT,
                    const D3D12_RECT*))
  OFFSTAGE_BY_NAME(void, BeginQuery, (ID3D12QueryHeap*, D3D12_QUERY_TYPE, UINT))
  OFFSTAGE_BY_NAME(void, EndQuery, (ID3D12QueryHeap*, D3D12_QUERY_TYPE, UINT))
  OFFSTAGE_BY_NAME(void, ResolveQueryData, (ID3D12QueryHeap*, D3D12_QUERY_TYPE, UINT, UINT, ID3D12Resource*, UINT64))
  OFFSTAGE_BY_NAME(void, SetPredication, (ID3D12Resource*, UINT64, D3D12_PREDICATION_OP))
  OFFSTAGE_BY_NAME(void, SetMarker, (UINT, const void*, UINT))
  OFFSTAGE_BY_NAME(void, BeginEvent, (UINT, const void*, UINT))
  OFFSTAGE_BY_NAME(void, EndEvent, ())
  OFFSTAGE_BY_NAME(void, ExecuteIndirect,
                   (ID3D12CommandSignature*, UINT, ID3D12Resource*, UINT64, ID3D12Resource*, UINT64))
  OFFSTAGE_BY_NAME(void, AtomicCopyBufferUINT,
                   (ID3D12Resource*, UINT64, ID3D12Resource*, UINT64, UINT, ID3D12Resource* const*,
                    const D3D12_SUBRESOURCE_RANGE_UINT64*))
  OFFSTAGE_BY_NAME(void, AtomicCopyBufferUINT64,
                   (ID3D12Resource*, UINT64, ID3D12Resource*, UINT64, UINT, ID3D12Resource* const*,
                    const D3D12_SUBRESOURCE_RANGE_UINT64*))
  OFFSTAGE_BY_NAME(void, OMSetDepthBounds, (FLOAT, FLOAT))
  OFFSTAGE_BY_NAME(void, SetSamplePositions, (UINT, UINT, D3D12_SAMPLE_POSITION*))
  OFFSTAGE_BY_NAME(void, ResolveSubresourceRegion,
                   (ID3D12Resource*, UINT, UINT, UINT, ID3D12Resource*, UINT, D3D12_RECT*, DXGI_FORMAT,
                    D3D12_RESOLVE_MODE))
  OFFSTAGE_BY_NAME(void, SetViewInstanceMask, (UINT))
  OFFSTAGE_BY_NAME(void, WriteBufferImmediate,
                   (UINT, const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER*, const D3D12_WRITEBUFFERIMMEDIATE_MODE*))
  OFFSTAGE_BY_NAME(void, SetProtectedResourceSession, (ID3D12ProtectedResourceSession*))
  OFFSTAGE_BY_NAME(void, InitializeMetaCommand, (ID3D12MetaCommand*, const void*, SIZE_T))
  OFFSTAGE_BY_NAME(void, ExecuteMetaCommand, (ID3D12MetaCommand*, const void*, SIZE_T))
  OFFSTAGE_BY_NAME(void, BuildRaytracingAccelerationStructure,
                   (const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC*, UINT,
                    const D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC*))
  OFFSTAGE_BY_NAME(void, EmitRaytracingAccelerationStructurePostbuildInfo,
                   (const D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC*, UINT,
                    const D3D12_GPU_VIRTUAL_ADDRESS*))
  OFFSTAGE_BY_NAME(void, CopyRaytracingAccelerationStructure,
                   (D3D12_GPU_VIRTUAL_ADDRESS, D3D12_GPU_VIRTUAL_ADDRESS,
                    D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE))
  OFFSTAGE_BY_NAME(void, SetPipelineState1, (ID3D12StateObject*))
  OFFSTAGE_BY_NAME(void, DispatchRays, (const D3D12_DISPATCH_RAYS_DESC*))
#undef OFFSTAGE_BY_NAME
};

}  // namespace offstage::test
