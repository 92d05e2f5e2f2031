#include "renderer/gpu/device/command_list.h"

#include "common/error.h"
#include "renderer/gpu/device/names.h"
#include "renderer/gpu/graph/checked_pass.h"
#include "renderer/gpu/runtime/hresult.h"

namespace offstage::gpu {
namespace {

using Kind = check::Event::Kind;

constexpr uint32_t kGroupSize = 8;
constexpr float kFarthestDepth = 1e-30F;  // So that what lies on the far plane differs from what was cleared.

D3D12_TEXTURE_COPY_LOCATION location(const Texture& texture, uint32_t mip) {
  D3D12_TEXTURE_COPY_LOCATION result{.pResource = texture.native(), .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
  result.SubresourceIndex = mip;
  return result;
}

D3D12_TEXTURE_COPY_LOCATION location(const BufferRange& range, const TextureDesc& desc, uint32_t mip) {
  const Footprint rows = footprint(desc, mip);
  if (range.size < rows.size() || range.offset % D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT != 0) {
    throw Error(Reason::kInternal, "a texture is copied through a buffer range that is too short or not aligned");
  }
  D3D12_TEXTURE_COPY_LOCATION result{.pResource = range.buffer->native(),
                                     .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
  result.PlacedFootprint = {.Offset = range.offset, .Footprint = {desc.format, rows.width, rows.height, 1, rows.pitch}};
  return result;
}

}  // namespace

CommandList::CommandList(Device& device, Queue& queue)
    : device_(device),
      queue_(queue),
      uploads_(device),
      tables_(device),
      ticks_(device, "timestamps", 2 * sizeof(uint64_t), D3D12_HEAP_TYPE_READBACK) {
  const D3D12_QUERY_HEAP_DESC desc{.Type = D3D12_QUERY_HEAP_TYPE_TIMESTAMP, .Count = 2};
  check_result(device.native()->CreateQueryHeap(&desc, IID_PPV_ARGS(&timestamps_)), "CreateQueryHeap");
}

CommandList::~CommandList() {
  try {
    retire();
  } catch (const Error&) {
    // Whoever waits for the work itself reports the failure. A device that hung may yet run the list.
    if (device_.finished(submitted_)) return;
    std::tuple in_use(allocator_, list_, timestamps_, ComPtr<ID3D12Resource>(ticks_.native()), std::move(uploads_),
                      std::move(tables_), std::move(resources_), std::move(pipelines_), std::move(descriptors_));
    device_.keep_until_destroyed(std::make_shared<decltype(in_use)>(std::move(in_use)));
  }
}

void CommandList::retire() {
  device_.wait(submitted_);
  resources_.clear();
  pipelines_.clear();
  descriptors_.clear();
  trace_.reset();
}

void CommandList::begin(MissingPipelines* missing) {
  retire();
  missing_ = missing;
  uploads_.reset();
  tables_.reset();
  // A recording that was abandoned, or that failed to close, cannot be reset.
  if (!list_ || recording_) {
    list_.Reset();
    check_result(device_.native()->CreateCommandAllocator(queue_.type(), IID_PPV_ARGS(&allocator_)),
                 "CreateCommandAllocator");
    check_result(device_.native()->CreateCommandList(0, queue_.type(), allocator_.Get(), nullptr, IID_PPV_ARGS(&list_)),
                 "CreateCommandList");
    set_name(*list_.Get(), check::kQueueNames[queue_.index()]);
  } else {
    check_result(allocator_->Reset(), "ID3D12CommandAllocator::Reset");
    check_result(list_->Reset(allocator_.Get(), nullptr), "ID3D12GraphicsCommandList::Reset");
  }
  recording_ = true;
  pipeline_ = nullptr;
  waiting_draws_.clear();
  streams_.clear();
  indices_ = {};
  draws_ = 0;
  triangles_ = 0;
  if (device_.checker() != nullptr) trace_.emplace(queue_.type());
  list_->EndQuery(timestamps_.Get(), D3D12_QUERY_TYPE_TIMESTAMP, 0);
}

SyncPoint CommandList::submit() {
  if (trace_) trace_->outside_pass("Close");
  list_->EndQuery(timestamps_.Get(), D3D12_QUERY_TYPE_TIMESTAMP, 1);
  list_->ResolveQueryData(timestamps_.Get(), D3D12_QUERY_TYPE_TIMESTAMP, 0, 2, ticks_.native(), 0);
  const HRESULT closed = list_->Close();
  // Checked mode can say why Close failed.
  if (FAILED(closed) && trace_ && !trace_->violations().empty())
    device_.checker()->report(trace_->violations().front());
  check_result(closed, "ID3D12GraphicsCommandList::Close");
  recording_ = false;
  submitted_ = queue_.execute(list_.Get(), trace_ ? &*trace_ : nullptr);
  return submitted_;
}

double CommandList::gpu_milliseconds() const {
  std::array<uint64_t, 2> ticks{};
  std::memcpy(ticks.data(), ticks_.read(sizeof ticks).get(), sizeof ticks);
  UINT64 frequency = 0;
  check_result(queue_.native()->GetTimestampFrequency(&frequency), "GetTimestampFrequency");
  return ticks[1] > ticks[0] ? 1000.0 * static_cast<double>(ticks[1] - ticks[0]) / static_cast<double>(frequency) : 0;
}

BufferRange CommandList::upload(std::span<const std::byte> bytes) {
  const BufferRange range = allocate(bytes.size());
  std::memcpy(range.data(), bytes.data(), bytes.size());
  return range;
}

void CommandList::use(const Resource& resource, uint32_t mip, D3D12_RESOURCE_STATES state) {
  keep(resource);
  if (!trace_) return;
  trace_->add({.kind = check::is_write_state(state) ? Kind::kWrite : Kind::kRead,
               .resource = resource.tracked(),
               .mip = mip,
               .state = state});
}

void CommandList::use(const View& view, D3D12_RESOURCE_STATES state) {
  descriptors_.push_back(view.descriptor);
  for (uint32_t mip = 0; mip < (trace_ ? view.mips : 1); ++mip) use(*view.resource, view.first_mip + mip, state);
}

const Pipeline* CommandList::pipeline(const GraphicsDesc& desc) { return find({desc, targets_}); }

const Pipeline* CommandList::find(PipelineDesc desc) {
  PipelineCache& cache = device_.pipelines();
  const std::shared_ptr<const Pipeline> found = missing_ != nullptr ? cache.find(desc) : cache.build(desc);
  if (found) return pipelines_.insert(found).first->get();
  missing_->emplace_back([&cache, desc = std::move(desc)] { return cache.build(desc); });
  return nullptr;
}

void CommandList::begin_marker(const std::string& name) {
  constexpr UINT kPlainText = 1;  // PIX_EVENT_ANSI_VERSION, which needs none of PIX's libraries.
  list_->BeginEvent(kPlainText, name.c_str(), static_cast<UINT>(name.size() + 1));
}

void CommandList::end_marker() {
  flush_draws();
  list_->EndEvent();
}

void CommandList::barrier(const Resource& resource, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after,
                          uint32_t mip) {
  keep(resource);
  const bool unordered = before == after && after == D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
  // With one mip, this also moves a stencil plane, which is a subresource of its own.
  const bool whole = returned(resource.native(), &ID3D12Resource::GetDesc).MipLevels == 1;
  D3D12_RESOURCE_BARRIER barrier =
      transition_barrier(resource.native(), whole ? D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES : mip, before, after);
  if (unordered) {
    barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV;
    barrier.UAV = {resource.native()};
  }
  list_->ResourceBarrier(1, &barrier);
  if (!trace_) return;
  trace_->add({.kind = unordered ? Kind::kUnorderedBarrier : Kind::kTransition,
               .resource = resource.tracked(),
               .mip = mip,
               .state = before,
               .after = after});
}

void CommandList::begin_pass(const RenderPass& pass) {
  pass_ = pass;
  targets_ = {};
  Footprint size;
  const auto attach = [&](const Texture& texture, uint32_t mip) {
    keep(texture);
    size = footprint(texture.desc(), mip);
    targets_.samples = texture.desc().samples;
    return texture.desc().format;
  };
  for (const ColorTarget& color : pass.colors) {
    if (color.access.begin != plan::Begin::kNoAccess) targets_.colors.push_back(attach(*color.texture, color.mip));
    if (color.access.resolve_to != nullptr) keep(*color.access.resolve_to);
  }
  if (pass.depth) targets_.depth = attach(*pass.depth->texture, 0);

  if (trace_) before_checked_pass(*list_.Get(), *trace_, pass);
  device_.pass_executor().begin(*list_.Get(), pass_descs_.emplace(pass));
  set_viewport({.width = size.width, .height = size.height});
  if (const D3D12_RECT* area = pass_descs_->area()) list_->RSSetScissorRects(1, area);
}

void CommandList::end_pass() {
  flush_draws();
  if (pass_descs_) device_.pass_executor().end(*list_.Get(), *pass_descs_);
  if (trace_) after_checked_pass(*list_.Get(), *trace_, pass_);
  pass_descs_.reset();
  pass_ = {};
}

void CommandList::set_viewport(const Rect& rect) {
  flush_draws();
  const D3D12_VIEWPORT viewport{.TopLeftX = static_cast<float>(rect.x),
                                .TopLeftY = static_cast<float>(rect.y),
                                .Width = static_cast<float>(rect.width),
                                .Height = static_cast<float>(rect.height),
                                .MinDepth = kFarthestDepth,
                                .MaxDepth = 1};
  list_->RSSetViewports(1, &viewport);
  set_scissor(rect);
}

void CommandList::set_scissor(const Rect& rect) {
  flush_draws();
  const D3D12_RECT scissor = rect.native();
  list_->RSSetScissorRects(1, &scissor);
}

void CommandList::bind(const Pipeline& pipeline, const Bindings& bindings) {
  flush_draws();
  const bool compute = pipeline.compute();
  if (trace_) {
    trace_->require(bindings.layout() == pipeline.layout, "the bindings do not fill the pipeline's tables");
    trace_->require(compute || pipeline.targets == targets_, "the pipeline's formats are not those of the pass");
  }
  using List = ID3D12GraphicsCommandList;
  const auto set_signature = compute ? &List::SetComputeRootSignature : &List::SetGraphicsRootSignature;
  const auto set_table = compute ? &List::SetComputeRootDescriptorTable : &List::SetGraphicsRootDescriptorTable;
  List& list = *list_.Get();

  std::vector<D3D12_CPU_DESCRIPTOR_HANDLE> views;
  for (const View& view : bindings.textures) {
    use(view, compute ? D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE : D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
    views.push_back(*view.descriptor);
  }
  for (const View& view : bindings.storage) {
    use(view, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    views.push_back(*view.descriptor);
  }
  const DescriptorTables::Tables tables = tables_.write(list, views, bindings.samplers);

  if (pipeline_ != &pipeline) {
    (list.*set_signature)(pipeline.signature);
    list.SetPipelineState(pipeline.state.Get());
    if (!compute) list.IASetPrimitiveTopology(pipeline.topology);
    pipeline_ = &pipeline;
  }
  UINT parameter = 0;
  for (const BufferRange& constants : bindings.constants) set_constants(parameter++, constants);
  if (!views.empty()) (list.*set_table)(parameter++, tables.views);
  if (!bindings.samplers.empty()) (list.*set_table)(parameter, tables.samplers);
}

void CommandList::set_constants(std::size_t slot, const BufferRange& constants) {
  if (constants.buffer == nullptr) return;
  flush_draws();
  use(*constants.buffer, 0, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER);
  if (pipeline_->compute()) {
    list_->SetComputeRootConstantBufferView(static_cast<UINT>(slot), constants.address());
  } else {
    list_->SetGraphicsRootConstantBufferView(static_cast<UINT>(slot), constants.address());
  }
}

void CommandList::draw_screen(GraphicsDesc desc, const Bindings& bindings) {
  if (trace_) trace_->inside_pass("a draw");
  desc.program.layout = bindings.layout();
  const Pipeline* found = pipeline(desc);
  if (found == nullptr) return;
  bind(*found, bindings);
  list_->DrawInstanced(3, 1, 0, 0);
}

bool CommandList::bind_compute(Program program, const Bindings& bindings) {
  if (trace_) trace_->outside_pass("a dispatch");
  program.layout = bindings.layout();
  const Pipeline* found =
      find({.state = {.program = std::move(program), .topology = D3D_PRIMITIVE_TOPOLOGY_UNDEFINED}});
  if (found != nullptr) bind(*found, bindings);
  return found != nullptr;
}

void CommandList::dispatch(Program program, const Bindings& bindings, uint32_t width, uint32_t height) {
  if (!bind_compute(std::move(program), bindings)) return;
  list_->Dispatch((width + kGroupSize - 1) / kGroupSize, (height + kGroupSize - 1) / kGroupSize, 1);
}

void CommandList::dispatch(Program program, const Bindings& bindings, const BufferRange& groups) {
  if (!bind_compute(std::move(program), bindings)) return;
  use(*groups.buffer, 0, D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT);
  list_->ExecuteIndirect(device_.dispatch_signature(), 1, groups.buffer->native(), groups.offset, nullptr, 0);
}

void CommandList::writes_sparsely(const Resource& resource) {
  if (!trace_) return;
  trace_->add(
      {.kind = Kind::kSparseWrite, .resource = resource.tracked(), .state = D3D12_RESOURCE_STATE_UNORDERED_ACCESS});
}

void CommandList::copy(const BufferRange& from, const BufferRange& to) {
  if (trace_) trace_->outside_pass("a copy");
  use(*from.buffer, 0, D3D12_RESOURCE_STATE_COPY_SOURCE);
  use(*to.buffer, 0, D3D12_RESOURCE_STATE_COPY_DEST);
  list_->CopyBufferRegion(to.buffer->native(), to.offset, from.buffer->native(), from.offset, from.size);
}

void CommandList::copy(const BufferRange& from, const Texture& to, uint32_t mip) {
  if (trace_) trace_->outside_pass("a copy");
  use(*from.buffer, 0, D3D12_RESOURCE_STATE_COPY_SOURCE);
  use(to, mip, D3D12_RESOURCE_STATE_COPY_DEST);
  const D3D12_TEXTURE_COPY_LOCATION source = location(from, to.desc(), mip);
  const D3D12_TEXTURE_COPY_LOCATION destination = location(to, mip);
  list_->CopyTextureRegion(&destination, 0, 0, 0, &source, nullptr);
}

void CommandList::copy(const Texture& from, const Rect& area, const BufferRange& to) {
  if (trace_) trace_->outside_pass("a copy");
  use(from, 0, D3D12_RESOURCE_STATE_COPY_SOURCE);
  use(*to.buffer, 0, D3D12_RESOURCE_STATE_COPY_DEST);
  const D3D12_TEXTURE_COPY_LOCATION source = location(from, 0);
  const D3D12_TEXTURE_COPY_LOCATION destination =
      location(to, {.width = area.width, .height = area.height, .format = from.desc().format}, 0);
  const D3D12_BOX box{area.x, area.y, 0, area.x + area.width, area.y + area.height, 1};
  list_->CopyTextureRegion(&destination, 0, 0, 0, &source, &box);
}

}  // namespace offstage::gpu
