// Shaders and pipeline states, compiled on first use and kept, up to a number.
#pragma once

#include <atomic>
#include <compare>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "renderer/d3d12.h"
#include "renderer/gpu/options.h"

namespace offstage::gpu {

// An HLSL file with its includes, as offstage_shaders() in CMake embeds it. Its entry points are vertex_main and
// pixel_main, or compute_main with 8x8 threads.
struct Shader {
  std::string_view name;
  std::string_view source;

  bool operator==(const Shader& other) const { return name == other.name; }
  auto operator<=>(const Shader& other) const { return name <=> other.name; }
};

// What a shader may bind: constants in b0 and b1, and this many of t0..., s0... and u0....
struct Layout {
  uint32_t textures = 0;
  uint32_t samplers = 0;
  uint32_t storage = 0;

  auto operator<=>(const Layout&) const = default;
};

struct Program {
  Shader shader;
  std::string defines;  // Lines of HLSL that go before it.
  Layout layout;

  auto operator<=>(const Program&) const = default;
};

// "#define NAME value", as a line for Program::defines.
std::string define(std::string_view name, int value = 1);

struct VertexInput {
  std::string_view semantic;  // A string literal.
  uint32_t index = 0;
  DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;
  uint32_t stream = 0;  // Within one, inputs follow each other.
  bool per_instance = false;

  auto operator<=>(const VertexInput&) const = default;
};

enum class Blend : uint8_t { kNone, kPremultiplied };

// Nearer is greater. Of two equal depths, the later wins. kTestLeniently also passes what rounding put behind.
enum class Depth : uint8_t { kIgnore, kTest, kTestLeniently, kTestAndWrite };

struct GraphicsDesc {
  Program program;
  std::vector<VertexInput> inputs;
  D3D_PRIMITIVE_TOPOLOGY topology = D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST;
  D3D12_CULL_MODE cull = D3D12_CULL_MODE_NONE;
  bool clockwise = false;  // Which faces are the front.
  Depth depth = Depth::kIgnore;
  Blend blend = Blend::kNone;

  auto operator<=>(const GraphicsDesc&) const = default;
};

struct TargetFormats {
  std::vector<DXGI_FORMAT> colors;
  DXGI_FORMAT depth = DXGI_FORMAT_UNKNOWN;
  uint32_t samples = 1;

  auto operator<=>(const TargetFormats&) const = default;
};

// Root parameters 0 and 1 are the constants. Then come a table of the textures and storage, and one of the samplers.
struct Pipeline {
  ComPtr<ID3D12PipelineState> state;
  ID3D12RootSignature* signature = nullptr;
  Layout layout;
  D3D_PRIMITIVE_TOPOLOGY topology = D3D_PRIMITIVE_TOPOLOGY_UNDEFINED;  // Undefined for compute.
  TargetFormats targets;

  bool compute() const { return topology == D3D_PRIMITIVE_TOPOLOGY_UNDEFINED; }
};

// For a compute shader, the topology is undefined, and only the program counts.
struct PipelineDesc {
  GraphicsDesc state;
  TargetFormats targets;

  auto operator<=>(const PipelineDesc&) const = default;
};

D3D12_RASTERIZER_DESC rasterizer_desc(const PipelineDesc& desc);

// Any number of threads may use it, and none waits for a pipeline that it does not want.
class PipelineCache {
 public:
  // Beyond `limit` pipelines, those used longest ago are dropped, unless somebody holds them.
  PipelineCache(Device& device, uint32_t limit, ShaderStore store = {})
      : device_(device), limit_(limit), store_(std::move(store)) {}

  std::shared_ptr<const Pipeline> find(const PipelineDesc& desc);  // Null unless it is built.
  std::shared_ptr<const Pipeline> build(const PipelineDesc& desc);

  // Drops those that nobody holds.
  void clear();

  uint32_t size() const { return size_; }

 private:
  struct Entry {
    std::mutex building;
    std::shared_ptr<const Pipeline> pipeline;
    uint64_t last_use = 0;
  };

  Pipeline create(const PipelineDesc& desc);
  void trim_to(std::size_t count);
  std::string bytecode(const Program& program, const char* entry, const char* profile);
  ID3D12RootSignature* signature(const Layout& layout);

  Device& device_;
  uint32_t limit_;
  ShaderStore store_;
  std::mutex mutex_;
  uint64_t clock_ = 0;
  std::atomic<uint32_t> size_ = 0;
  std::map<std::tuple<Shader, std::string, std::string_view>, std::string> bytecode_;
  std::map<Layout, ComPtr<ID3D12RootSignature>> signatures_;
  std::map<PipelineDesc, std::shared_ptr<Entry>> entries_;
};

}  // namespace offstage::gpu
