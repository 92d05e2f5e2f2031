// The Direct3D 12 runtime of this operating system: the few things that are not methods of a device.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "renderer/d3d12.h"
#include "renderer/gpu/options.h"

namespace offstage::gpu {

class Runtime {
 public:
  virtual ~Runtime() = default;

  virtual std::string name() const = 0;

  // Best first.
  virtual std::vector<AdapterInfo> adapters() const = 0;

  // Appends what the user should know about this adapter to `notices`.
  virtual ComPtr<ID3D12Device> create_device(uint32_t adapter, std::vector<std::string>& notices) = 0;

  virtual ComPtr<ID3DBlob> serialize(const D3D12_ROOT_SIGNATURE_DESC& desc) const = 0;

  // False if the time ran out first. Any number of threads may wait at once.
  virtual bool wait(ID3D12Fence& fence, uint64_t value, std::chrono::milliseconds timeout) = 0;

  // Whether this system's swap chains can take its devices.
  virtual bool can_present() const { return true; }

  // What the debug layer, if there is one, has said since the last call.
  virtual std::vector<std::string> take_debug_messages() { return {}; }
};

std::unique_ptr<Runtime> open_runtime(const DeviceOptions& options);

// DXBC from HLSL that includes nothing. The profile is one of shader model 5.0, such as "ps_5_0".
std::string compile_hlsl(const std::string& name, const std::string& source, const char* entry, const char* profile);

}  // namespace offstage::gpu
