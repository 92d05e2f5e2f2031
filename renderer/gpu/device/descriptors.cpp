#include "renderer/gpu/device/descriptors.h"

#include <array>

#include "renderer/gpu/device/device.h"
#include "renderer/gpu/device/names.h"
#include "renderer/gpu/runtime/hresult.h"

namespace offstage::gpu {
namespace {

constexpr uint32_t kPoolPage = 256;
constexpr uint32_t kViewPage = 4096;
constexpr uint32_t kSamplerPage = 128;  // Small, because a device may have as few as 4,000 samplers in all.

D3D12_SAMPLER_DESC sampler_desc(const Sampler& sampler) {
  // A largest level of 0 would make Vulkan always magnify; a quarter still rounds to the first level.
  return {.Filter = sampler.filter,
          .AddressU = sampler.address_u,
          .AddressV = sampler.address_v,
          .AddressW = D3D12_TEXTURE_ADDRESS_MODE_CLAMP,
          .MaxAnisotropy = 1,
          .ComparisonFunc = D3D12_COMPARISON_FUNC_NEVER,
          .MaxLOD = sampler.mips ? D3D12_FLOAT32_MAX : 0.25F};
}

}  // namespace

DescriptorHeap::DescriptorHeap(Device& device, D3D12_DESCRIPTOR_HEAP_TYPE type, uint32_t count, bool shader_visible)
    : stride_(device.native()->GetDescriptorHandleIncrementSize(type)) {
  const D3D12_DESCRIPTOR_HEAP_DESC desc{
      .Type = type,
      .NumDescriptors = count,
      .Flags = shader_visible ? D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE : D3D12_DESCRIPTOR_HEAP_FLAG_NONE};
  check_result(device.native()->CreateDescriptorHeap(&desc, IID_PPV_ARGS(&heap_)), "CreateDescriptorHeap");
  device.count_allocation();
  set_name(*heap_.Get(), shader_visible ? "descriptor tables" : "descriptors");
  cpu_start_ = returned(heap_.Get(), &ID3D12DescriptorHeap::GetCPUDescriptorHandleForHeapStart);
  if (shader_visible) gpu_start_ = returned(heap_.Get(), &ID3D12DescriptorHeap::GetGPUDescriptorHandleForHeapStart);
}

Descriptor DescriptorPool::allocate() {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    const DescriptorHeap& heap = heaps_.emplace_back(device_, type_, kPoolPage, false);
    for (uint32_t index = 0; index < kPoolPage; ++index) free_.push_back(heap.cpu(index));
  }
  const D3D12_CPU_DESCRIPTOR_HANDLE handle = free_.back();
  free_.pop_back();
  return {new D3D12_CPU_DESCRIPTOR_HANDLE(handle), [this](const D3D12_CPU_DESCRIPTOR_HANDLE* released) {
            const std::unique_ptr<const D3D12_CPU_DESCRIPTOR_HANDLE> owner(released);
            const std::lock_guard release_lock(mutex_);
            free_.push_back(*released);
          }};
}

void DescriptorTables::reset() { pages_used_ = 0; }

DescriptorTables::Tables DescriptorTables::write(ID3D12GraphicsCommandList& list,
                                                 std::span<const D3D12_CPU_DESCRIPTOR_HANDLE> views,
                                                 std::span<const Sampler> samplers) {
  const std::vector<Sampler> key(samplers.begin(), samplers.end());
  const auto fits = [&](const Page& page) {
    return views_used_ + views.size() <= kViewPage &&
           (page.samplers_used + samplers.size() <= kSamplerPage || page.sampler_tables.contains(key));
  };
  if (pages_used_ == 0 || !fits(pages_[pages_used_ - 1])) {
    if (pages_used_ == pages_.size()) {
      pages_.push_back({.views = {device_, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, kViewPage, true},
                        .samplers = {device_, D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, kSamplerPage, true}});
    }
    Page& next = pages_[pages_used_++];
    views_used_ = 0;
    if (next.samplers_used > kSamplerPage / 2) {
      next.sampler_tables.clear();
      next.samplers_used = 0;
    }
    const std::array heaps{next.views.native(), next.samplers.native()};
    list.SetDescriptorHeaps(static_cast<UINT>(heaps.size()), heaps.data());
  }

  Page& page = pages_[pages_used_ - 1];
  const auto [table, is_new] = page.sampler_tables.try_emplace(key, page.samplers_used);
  if (is_new) {
    for (const Sampler& sampler : samplers) {
      const D3D12_SAMPLER_DESC desc = sampler_desc(sampler);
      device_.native()->CreateSampler(&desc, page.samplers.cpu(page.samplers_used++));
    }
  }
  const Tables tables{.views = page.views.gpu(views_used_), .samplers = page.samplers.gpu(table->second)};
  for (const D3D12_CPU_DESCRIPTOR_HANDLE view : views) {
    device_.native()->CopyDescriptorsSimple(1, page.views.cpu(views_used_++), view,
                                            D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
  }
  return tables;
}

}  // namespace offstage::gpu
