// Descriptors: lasting ones that only the CPU sees, and a command list's copies of them for its shaders.
#pragma once

#include <compare>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "renderer/d3d12.h"
#include "renderer/gpu/options.h"

namespace offstage::gpu {

class DescriptorHeap {
 public:
  DescriptorHeap(Device& device, D3D12_DESCRIPTOR_HEAP_TYPE type, uint32_t count, bool shader_visible);

  ID3D12DescriptorHeap* native() const { return heap_.Get(); }
  D3D12_CPU_DESCRIPTOR_HANDLE cpu(std::size_t index) const { return {cpu_start_.ptr + index * stride_}; }
  D3D12_GPU_DESCRIPTOR_HANDLE gpu(std::size_t index) const { return {gpu_start_.ptr + index * stride_}; }

 private:
  ComPtr<ID3D12DescriptorHeap> heap_;
  D3D12_CPU_DESCRIPTOR_HANDLE cpu_start_{};
  D3D12_GPU_DESCRIPTOR_HANDLE gpu_start_{};
  std::size_t stride_;
};

// Returns to its pool when the last copy goes.
using Descriptor = std::shared_ptr<const D3D12_CPU_DESCRIPTOR_HANDLE>;

class DescriptorPool {
 public:
  DescriptorPool(Device& device, D3D12_DESCRIPTOR_HEAP_TYPE type) : device_(device), type_(type) {}

  Descriptor allocate();

 private:
  Device& device_;
  D3D12_DESCRIPTOR_HEAP_TYPE type_;
  std::mutex mutex_;
  std::vector<DescriptorHeap> heaps_;
  std::vector<D3D12_CPU_DESCRIPTOR_HANDLE> free_;
};

struct Sampler {
  D3D12_FILTER filter = D3D12_FILTER_MIN_MAG_MIP_LINEAR;  // A comparison filter passes what is nearer in reversed Z.
  D3D12_TEXTURE_ADDRESS_MODE address_u = D3D12_TEXTURE_ADDRESS_MODE_CLAMP;
  D3D12_TEXTURE_ADDRESS_MODE address_v = D3D12_TEXTURE_ADDRESS_MODE_CLAMP;
  bool mips = true;

  auto operator<=>(const Sampler&) const = default;
};

// The shader-visible heaps of one command list. They grow a page at a time and are kept from one use to the next.
class DescriptorTables {
 public:
  struct Tables {
    D3D12_GPU_DESCRIPTOR_HANDLE views{};
    D3D12_GPU_DESCRIPTOR_HANDLE samplers{};
  };

  explicit DescriptorTables(Device& device) : device_(device) {}

  // Once the GPU has finished with the list.
  void reset();

  // Sets the list's heaps if they have to change, which leaves every earlier table undefined.
  Tables write(ID3D12GraphicsCommandList& list, std::span<const D3D12_CPU_DESCRIPTOR_HANDLE> views,
               std::span<const Sampler> samplers);

 private:
  struct Page {
    DescriptorHeap views;
    DescriptorHeap samplers;
    std::map<std::vector<Sampler>, std::size_t> sampler_tables;  // These stay valid when the list is reused.
    std::size_t samplers_used = 0;
  };

  Device& device_;
  std::vector<Page> pages_;
  std::size_t pages_used_ = 0;
  std::size_t views_used_ = 0;
};

}  // namespace offstage::gpu
