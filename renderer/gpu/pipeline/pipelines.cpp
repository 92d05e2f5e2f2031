#include "renderer/gpu/pipeline/pipelines.h"

#include <fmt/format.h>

#include <algorithm>

#include "renderer/gpu/device/device.h"
#include "renderer/gpu/device/names.h"
#include "renderer/gpu/pipeline/bytecode.h"
#include "renderer/gpu/runtime/hresult.h"
#include "renderer/gpu/runtime/runtime.h"

namespace offstage::gpu {
namespace {

constexpr std::size_t kMostShaders = 1024;

D3D12_BLEND_DESC blend_desc(Blend blend) {
  D3D12_BLEND_DESC desc{};
  desc.RenderTarget[0] = {.BlendEnable = blend != Blend::kNone ? TRUE : FALSE,
                          .SrcBlend = D3D12_BLEND_ONE,
                          .DestBlend = D3D12_BLEND_INV_SRC_ALPHA,
                          .BlendOp = D3D12_BLEND_OP_ADD,
                          .SrcBlendAlpha = D3D12_BLEND_ONE,
                          .DestBlendAlpha = D3D12_BLEND_INV_SRC_ALPHA,
                          .BlendOpAlpha = D3D12_BLEND_OP_ADD,
                          .LogicOp = D3D12_LOGIC_OP_NOOP,
                          .RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL};
  return desc;
}

D3D12_DEPTH_STENCIL_DESC depth_desc(Depth depth) {
  constexpr D3D12_DEPTH_STENCILOP_DESC kUntouched{D3D12_STENCIL_OP_KEEP, D3D12_STENCIL_OP_KEEP, D3D12_STENCIL_OP_KEEP,
                                                  D3D12_COMPARISON_FUNC_ALWAYS};
  return {.DepthEnable = depth != Depth::kIgnore ? TRUE : FALSE,
          .DepthWriteMask = depth == Depth::kTestAndWrite ? D3D12_DEPTH_WRITE_MASK_ALL : D3D12_DEPTH_WRITE_MASK_ZERO,
          .DepthFunc = D3D12_COMPARISON_FUNC_GREATER_EQUAL,
          .FrontFace = kUntouched,
          .BackFace = kUntouched};
}

D3D12_PRIMITIVE_TOPOLOGY_TYPE topology_type(D3D_PRIMITIVE_TOPOLOGY topology) {
  if (topology == D3D_PRIMITIVE_TOPOLOGY_POINTLIST) return D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT;
  if (topology == D3D_PRIMITIVE_TOPOLOGY_LINELIST) return D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE;
  return D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;
}

std::vector<D3D12_INPUT_ELEMENT_DESC> input_elements(const std::vector<VertexInput>& inputs) {
  std::vector<D3D12_INPUT_ELEMENT_DESC> elements;
  elements.reserve(inputs.size());
  for (const VertexInput& input : inputs) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a literal ends in a null.
    elements.push_back({.SemanticName = input.semantic.data(),
                        .SemanticIndex = input.index,
                        .Format = input.format,
                        .InputSlot = input.stream,
                        .AlignedByteOffset = D3D12_APPEND_ALIGNED_ELEMENT,
                        .InputSlotClass = input.per_instance ? D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA
                                                             : D3D12_INPUT_CLASSIFICATION_PER_VERTEX_DATA,
                        .InstanceDataStepRate = input.per_instance ? 1U : 0U});
  }
  return elements;
}

}  // namespace

D3D12_RASTERIZER_DESC rasterizer_desc(const PipelineDesc& desc) {
  const bool lenient = desc.state.depth == Depth::kTestLeniently;
  return {.FillMode = D3D12_FILL_MODE_SOLID,
          .CullMode = desc.state.cull,
          .FrontCounterClockwise = desc.state.clockwise ? FALSE : TRUE,
          .DepthBias = lenient ? 64 : 0,
          .SlopeScaledDepthBias = lenient ? 0.02F : 0,
          .DepthClipEnable = TRUE,
          .MultisampleEnable = desc.targets.samples > 1 ? TRUE : FALSE};  // Without it, Windows draws lines aliased.
}

std::string define(std::string_view name, int value) { return fmt::format("#define {} {}\n", name, value); }

std::shared_ptr<const Pipeline> PipelineCache::find(const PipelineDesc& desc) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(desc);
  if (found == entries_.end()) return nullptr;
  found->second->last_use = ++clock_;
  return found->second->pipeline;
}

std::shared_ptr<const Pipeline> PipelineCache::build(const PipelineDesc& desc) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Entry>& place = entries_[desc];
  if (!place) place = std::make_shared<Entry>();
  const std::shared_ptr<Entry> entry = place;
  entry->last_use = ++clock_;
  lock.unlock();

  const std::lock_guard building(entry->building);
  if (!entry->pipeline) {
    const auto pipeline = std::make_shared<const Pipeline>(create(desc));
    lock.lock();
    entry->pipeline = pipeline;
    trim_to(limit_);
  }
  return entry->pipeline;
}

void PipelineCache::clear() {
  const std::lock_guard lock(mutex_);
  trim_to(0);
}

Pipeline PipelineCache::create(const PipelineDesc& desc) {
  const auto& [graphics, targets] = desc;
  const Program& program = graphics.program;
  Pipeline pipeline{.signature = signature(program.layout),
                    .layout = program.layout,
                    .topology = graphics.topology,
                    .targets = targets};
  const auto view = [](const std::string& code) { return D3D12_SHADER_BYTECODE{code.data(), code.size()}; };
  if (pipeline.compute()) {
    const std::string code = bytecode(program, "compute_main", "cs_5_0");
    const D3D12_COMPUTE_PIPELINE_STATE_DESC state{.pRootSignature = pipeline.signature, .CS = view(code)};
    check_result(device_.native()->CreateComputePipelineState(&state, IID_PPV_ARGS(&pipeline.state)),
                 "CreateComputePipelineState", program.shader.name);
  } else {
    const std::string vertex = bytecode(program, "vertex_main", "vs_5_0");
    const std::string pixel = bytecode(program, "pixel_main", "ps_5_0");
    const std::vector<D3D12_INPUT_ELEMENT_DESC> elements = input_elements(graphics.inputs);
    D3D12_GRAPHICS_PIPELINE_STATE_DESC state{.pRootSignature = pipeline.signature,
                                             .VS = view(vertex),
                                             .PS = view(pixel),
                                             .BlendState = blend_desc(graphics.blend),
                                             .SampleMask = D3D12_DEFAULT_SAMPLE_MASK,
                                             .RasterizerState = rasterizer_desc(desc),
                                             .DepthStencilState = depth_desc(graphics.depth),
                                             .InputLayout = {elements.data(), static_cast<UINT>(elements.size())},
                                             .PrimitiveTopologyType = topology_type(graphics.topology),
                                             .NumRenderTargets = static_cast<UINT>(targets.colors.size()),
                                             .DSVFormat = targets.depth,
                                             .SampleDesc = {.Count = targets.samples}};
    std::ranges::copy(targets.colors, std::begin(state.RTVFormats));
    check_result(device_.native()->CreateGraphicsPipelineState(&state, IID_PPV_ARGS(&pipeline.state)),
                 "CreateGraphicsPipelineState", program.shader.name);
  }
  set_name(*pipeline.state.Get(), program.shader.name);
  return pipeline;
}

// With the mutex held.
void PipelineCache::trim_to(std::size_t count) {
  std::vector<decltype(entries_)::iterator> unheld;
  for (auto entry = entries_.begin(); entries_.size() > count && entry != entries_.end(); ++entry) {
    if (entry->second.use_count() == 1 && entry->second->pipeline.use_count() <= 1) unheld.push_back(entry);
  }
  std::ranges::sort(unheld, {}, [](const auto& entry) { return entry->second->last_use; });
  for (std::size_t i = 0; i < unheld.size() && entries_.size() > count; ++i) entries_.erase(unheld[i]);
  size_ = static_cast<uint32_t>(entries_.size());
  // Bytecode is small, and only saves compiling a shader again, so it all goes at once.
  if (count == 0 || bytecode_.size() > kMostShaders) bytecode_.clear();
}

std::string PipelineCache::bytecode(const Program& program, const char* entry, const char* profile) {
  const decltype(bytecode_)::key_type key{program.shader, program.defines, entry};
  std::unique_lock lock(mutex_);
  if (const auto found = bytecode_.find(key); found != bytecode_.end()) return found->second;
  lock.unlock();
  const std::string source = fmt::format("{}#line 1\n{}", program.defines, program.shader.source);
  const auto compile = [&] { return compile_hlsl(std::string(program.shader.name), source, entry, profile); };
  const std::string code = mend_bytecode(
      store_ ? store_(fmt::format("{} {}\n{}\n{}", device_.info().runtime, OFFSTAGE_COMPILER_PATCHES, entry, source),
                      compile)
             : compile());
  lock.lock();
  return bytecode_[key] = code;
}

// Tables are exactly as long as the layout says, so there is never a slot to fill with a null descriptor.
ID3D12RootSignature* PipelineCache::signature(const Layout& layout) {
  const std::lock_guard lock(mutex_);
  ComPtr<ID3D12RootSignature>& signature = signatures_[layout];
  if (signature) return signature.Get();

  std::vector<D3D12_DESCRIPTOR_RANGE> views;
  std::vector<D3D12_DESCRIPTOR_RANGE> samplers;
  const auto add_range = [](auto& table, D3D12_DESCRIPTOR_RANGE_TYPE type, uint32_t count, uint32_t offset) {
    if (count == 0) return;
    table.push_back({.RangeType = type, .NumDescriptors = count, .OffsetInDescriptorsFromTableStart = offset});
  };
  add_range(views, D3D12_DESCRIPTOR_RANGE_TYPE_SRV, layout.textures, 0);
  add_range(views, D3D12_DESCRIPTOR_RANGE_TYPE_UAV, layout.storage, layout.textures);
  add_range(samplers, D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER, layout.samplers, 0);

  std::vector<D3D12_ROOT_PARAMETER> parameters;
  for (const UINT slot : {0U, 1U}) {
    parameters.push_back({.ParameterType = D3D12_ROOT_PARAMETER_TYPE_CBV});
    parameters.back().Descriptor = {.ShaderRegister = slot};
  }
  for (const auto* table : {&views, &samplers}) {
    if (table->empty()) continue;
    parameters.push_back({.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE});
    parameters.back().DescriptorTable = {static_cast<UINT>(table->size()), table->data()};
  }

  const ComPtr<ID3DBlob> blob =
      device_.runtime().serialize({.NumParameters = static_cast<UINT>(parameters.size()),
                                   .pParameters = parameters.data(),
                                   .Flags = D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT});
  check_result(device_.native()->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                                     IID_PPV_ARGS(&signature)),
               "CreateRootSignature");
  return signature.Get();
}

}  // namespace offstage::gpu
