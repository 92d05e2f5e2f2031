// How to open a device, and what was opened. It includes no Direct3D header.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace offstage::gpu {

class Device;
class Texture;

// A moment on one queue's timeline. The default has always passed.
struct SyncPoint {
  uint32_t queue = 0;
  uint64_t value = 0;
};

enum class RenderPasses : uint8_t { kAuto, kNative, kLowered };

// Opaque triangles are shaded as they are drawn, or once it is known which show. The default picks for each frame.
enum class Shading : uint8_t { kAuto, kForward, kVisibility };

// Gives a shader's bytecode: what it has kept for that description, or else what `compile` makes.
using ShaderStore =
    std::function<std::string(const std::string& description, const std::function<std::string()>& compile)>;

struct DeviceOptions {
  std::string adapter = "auto";  // "auto", "software", "hardware" or an index.
  RenderPasses render_passes = RenderPasses::kAuto;
  Shading shading = Shading::kAuto;
  std::filesystem::path d3d12_library;  // Another runtime that exports D3D12CreateDevice.
  bool checked = false;
  // Told of each rule that checked mode finds broken. By default the first one is thrown.
  std::function<void(const std::string&)> on_violation;
  // How long a queue may stand still before the device counts as hung. Zero suits the adapter.
  std::chrono::milliseconds patience{0};
  uint32_t max_pipelines = 1024;
  ShaderStore shader_store;  // May be empty.
};

struct AdapterInfo {
  std::string name;
  std::string driver;  // Its name and version.
  bool software = false;
};

struct DeviceInfo {
  std::vector<AdapterInfo> adapters;  // In the order of their indices.
  uint32_t adapter_index = 0;
  std::string runtime;
  bool native_render_passes = false;
  Shading shading = Shading::kAuto;
  bool checked = false;
  std::chrono::milliseconds patience{0};
  std::vector<uint32_t> sample_counts;
  std::vector<uint32_t> visibility_sample_counts;  // Frames with any other are shaded forward.
  std::vector<std::string> notices;                // What the user should know about the choice.

  const AdapterInfo& adapter() const { return adapters[adapter_index]; }
};

}  // namespace offstage::gpu
