#include "renderer/gpu/pipeline/pipelines.h"

#include <fmt/format.h>

#include <algorithm>

#include "renderer/gpu/device/device.h"
#include "renderer/gpu/pipeline/bytecode.h"
#include "renderer/gpu/runtime/hresult.h"
#include "renderer/gpu/runtime/runtime.h"

namespace offstage::gpu {
namespace {

D3D12_BLEND_DESC blend_desc(Blend blend) {
  const D3D12_BLEND kept = blend == Blend::kAdd ? D3D12_BLEND_ONE : D3D12_BLEND_INV_SRC_ALPHA;
  D3D12_BLEND_DESC desc{};
  desc.RenderTarget[0] = {.BlendEnable = blend != Blend::kNone ? TRUE : FALSE,
                          .SrcBlend = D3D12_BLEND_ONE,
                          .DestBlend = kept,
                          .BlendOp = D3D12_BLEND_OP_ADD,
                          .SrcBlendAlpha = D3D12_BLEND_ONE,
                          .DestBlendAlpha = kept,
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

std::string define(std::string_view name, int value) { return fmt::format("#define {} {}\n", name, value); }

std::shared_ptr<const Pipeline> PipelineCache::graphics(const GraphicsDesc& desc, const TargetFormats& targets) {
  const std::lock_guard lock(mutex_);
  std::map<GraphicsDesc, Entry>& known = graphics_[targets];
  if (const auto found = known.find(desc); found != known.end()) return use(found->second);

  Pipeline pipeline{.signature = signature(desc.program.layout),
                    .layout = desc.program.layout,
                    .topology = desc.topology,
                    .targets = targets};
  const std::vector<D3D12_INPUT_ELEMENT_DESC> elements = input_elements(desc.inputs);
  D3D12_GRAPHICS_PIPELINE_STATE_DESC state{
      .pRootSignature = pipeline.signature,
      .VS = bytecode(desc.program, "vertex_main", "vs_5_0"),
      .PS = desc.pixel_shader ? bytecode(desc.program, "pixel_main", "ps_5_0") : D3D12_SHADER_BYTECODE{},
      .BlendState = blend_desc(desc.blend),
      .SampleMask = D3D12_DEFAULT_SAMPLE_MASK,
      .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID,
                          .CullMode = desc.cull,
                          .FrontCounterClockwise = desc.clockwise ? FALSE : TRUE,
                          .SlopeScaledDepthBias = desc.slope_bias,
                          .DepthClipEnable = TRUE},
      .DepthStencilState = depth_desc(desc.depth),
      .InputLayout = {elements.data(), static_cast<UINT>(elements.size())},
      .PrimitiveTopologyType = topology_type(desc.topology),
      .NumRenderTargets = static_cast<UINT>(targets.colors.size()),
      .DSVFormat = targets.depth,
      .SampleDesc = {.Count = targets.samples}};
  std::ranges::copy(targets.colors, std::begin(state.RTVFormats));
  check_result(device_.native()->CreateGraphicsPipelineState(&state, IID_PPV_ARGS(&pipeline.state)),
               "CreateGraphicsPipelineState", desc.program.shader.name);
  return use(known.emplace(desc, add(std::move(pipeline))).first->second);
}

std::shared_ptr<const Pipeline> PipelineCache::compute(const Program& program) {
  const std::lock_guard lock(mutex_);
  if (const auto found = compute_.find(program); found != compute_.end()) return use(found->second);

  Pipeline pipeline{.signature = signature(program.layout), .layout = program.layout};
  const D3D12_COMPUTE_PIPELINE_STATE_DESC state{.pRootSignature = pipeline.signature,
                                                .CS = bytecode(program, "compute_main", "cs_5_0")};
  check_result(device_.native()->CreateComputePipelineState(&state, IID_PPV_ARGS(&pipeline.state)),
               "CreateComputePipelineState", program.shader.name);
  return use(compute_.emplace(program, add(std::move(pipeline))).first->second);
}

std::shared_ptr<const Pipeline> PipelineCache::use(Entry& entry) {
  entry.last_use = ++clock_;
  return entry.pipeline;
}

// Makes room for the entry that it returns.
PipelineCache::Entry PipelineCache::add(Pipeline pipeline) {
  if (size_ >= limit_) {
    std::vector<uint64_t> unheld;
    const auto for_each_map = [this](const auto& visit) {
      for (auto& [targets, known] : graphics_) visit(known);
      visit(compute_);
    };
    for_each_map([&](const auto& known) {
      for (const auto& [key, entry] : known) {
        if (entry.pipeline.use_count() == 1) unheld.push_back(entry.last_use);
      }
    });
    std::ranges::sort(unheld);
    unheld.resize(std::min<std::size_t>(unheld.size(), size_ + 1 - limit_));
    for_each_map([&](auto& known) {
      std::erase_if(known, [&](const auto& item) { return std::ranges::binary_search(unheld, item.second.last_use); });
    });
    size_ -= static_cast<uint32_t>(unheld.size());
  }
  // Bytecode only saves a few milliseconds when two pipelines share a shader, so it all goes at once.
  if (bytecode_.size() > 2 * std::size_t{limit_}) bytecode_.clear();
  ++built_;
  ++size_;
  return {.pipeline = std::make_shared<const Pipeline>(std::move(pipeline))};
}

D3D12_SHADER_BYTECODE PipelineCache::bytecode(const Program& program, const char* entry, const char* profile) {
  std::string& code = bytecode_[{program.shader, program.defines, entry}];
  if (code.empty()) {
    const std::string source = fmt::format("{}#line 1\n{}", program.defines, program.shader.source);
    code = mend_bytecode(compile_hlsl(std::string(program.shader.name), source, entry, profile));
  }
  return {code.data(), code.size()};
}

// Tables are exactly as long as the layout says, so there is never a slot to fill with a null descriptor.
ID3D12RootSignature* PipelineCache::signature(const Layout& layout) {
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
