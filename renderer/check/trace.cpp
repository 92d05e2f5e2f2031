#include "renderer/check/trace.h"

#include <fmt/format.h>

#include <bit>
#include <utility>

namespace offstage::check {
namespace {

constexpr uint32_t kWriteStates = uint32_t{D3D12_RESOURCE_STATE_RENDER_TARGET} | D3D12_RESOURCE_STATE_UNORDERED_ACCESS |
                                  D3D12_RESOURCE_STATE_DEPTH_WRITE | D3D12_RESOURCE_STATE_COPY_DEST |
                                  D3D12_RESOURCE_STATE_RESOLVE_DEST;
constexpr uint32_t kComputeStates = uint32_t{D3D12_RESOURCE_STATE_UNORDERED_ACCESS} |
                                    D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE | D3D12_RESOURCE_STATE_COPY_SOURCE |
                                    D3D12_RESOURCE_STATE_COPY_DEST | D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT |
                                    D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER;

// Whether the resource was created in a way that allows the state.
bool suits(const D3D12_RESOURCE_DESC& desc, uint32_t state) {
  const auto needs = [&](uint32_t states, bool condition) { return (state & states) == 0 || condition; };
  const auto flag = [&](uint32_t bit) { return (static_cast<uint32_t>(desc.Flags) & bit) != 0; };
  return needs(D3D12_RESOURCE_STATE_RENDER_TARGET, flag(D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET)) &&
         needs(D3D12_RESOURCE_STATE_UNORDERED_ACCESS, flag(D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS)) &&
         needs(D3D12_RESOURCE_STATE_DEPTH_WRITE | D3D12_RESOURCE_STATE_DEPTH_READ,
               flag(D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL)) &&
         needs(D3D12_RESOURCE_STATE_RESOLVE_SOURCE, desc.SampleDesc.Count > 1) &&
         needs(D3D12_RESOURCE_STATE_RESOLVE_DEST, desc.SampleDesc.Count == 1) &&
         needs(kWriteStates, std::has_single_bit(state));
}

}  // namespace

std::shared_ptr<Resource> make_resource(std::string name, const D3D12_RESOURCE_DESC& desc, D3D12_HEAP_TYPE heap,
                                        D3D12_RESOURCE_STATES state) {
  const Subresource initial{.state = state, .defined = {heap == D3D12_HEAP_TYPE_UPLOAD, false}};
  return std::make_shared<Resource>(
      Resource{.name = std::move(name), .desc = desc, .heap = heap, .mips = {desc.MipLevels, initial}});
}

std::string state_name(D3D12_RESOURCE_STATES state) {
  // In the order of their bits.
  static constexpr std::array kNames{"VERTEX_AND_CONSTANT_BUFFER",
                                     "INDEX_BUFFER",
                                     "RENDER_TARGET",
                                     "UNORDERED_ACCESS",
                                     "DEPTH_WRITE",
                                     "DEPTH_READ",
                                     "NON_PIXEL_SHADER_RESOURCE",
                                     "PIXEL_SHADER_RESOURCE",
                                     "STREAM_OUT",
                                     "INDIRECT_ARGUMENT",
                                     "COPY_DEST",
                                     "COPY_SOURCE",
                                     "RESOLVE_DEST",
                                     "RESOLVE_SOURCE"};
  std::string name;
  for (std::size_t bit = 0; bit < kNames.size(); ++bit) {
    if (((static_cast<uint32_t>(state) >> bit) & 1U) != 0) name.append(name.empty() ? "" : "|").append(kNames[bit]);
  }
  return name.empty() ? "COMMON" : name;
}

bool is_write_state(D3D12_RESOURCE_STATES state) { return (static_cast<uint32_t>(state) & kWriteStates) != 0; }

void Trace::add(Event event) {
  const std::string& name = event.resource->name;
  if (event.kind == Event::Kind::kTransition) check_transition(event);
  if (event.kind == Event::Kind::kUnorderedBarrier) outside_pass("a UAV barrier");
  for (const D3D12_RESOURCE_STATES state : {event.state, event.after}) {
    if (type_ == D3D12_COMMAND_LIST_TYPE_COMPUTE && (static_cast<uint32_t>(state) & ~kComputeStates) != 0) {
      violations_.push_back(fmt::format("a compute list cannot have \"{}\" in state {}", name, state_name(state)));
    }
    if (!suits(event.resource->desc, state)) {
      violations_.push_back(fmt::format("\"{}\" cannot be in state {}", name, state_name(state)));
    }
  }
  events_.push_back(std::move(event));
}

void Trace::check_transition(const Event& event) {
  const Resource& resource = *event.resource;
  outside_pass("a barrier");
  if (event.state == event.after) {
    violations_.push_back(fmt::format("a barrier leaves \"{}\" in state {}", resource.name, state_name(event.state)));
  }
  if (resource.heap != D3D12_HEAP_TYPE_DEFAULT) {
    violations_.push_back(fmt::format("\"{}\" is in an upload or readback heap, so its state is fixed", resource.name));
  }
}

void Trace::begin_pass(std::size_t attachments) {
  outside_pass("BeginRenderPass");
  require(type_ == D3D12_COMMAND_LIST_TYPE_DIRECT, "a render pass needs a direct list");
  require(attachments > 0, "a render pass needs an attachment");
  in_pass_ = true;
}

void Trace::end_pass() {
  inside_pass("EndRenderPass");
  in_pass_ = false;
}

void Trace::inside_pass(std::string_view call) {
  if (!in_pass_) violations_.push_back(fmt::format("{} outside a render pass", call));
}

void Trace::outside_pass(std::string_view call) {
  if (in_pass_) violations_.push_back(fmt::format("{} inside a render pass", call));
}

void Trace::resolve(const Resource& source, const Resource& destination) {
  const D3D12_RESOURCE_DESC& from = source.desc;
  const D3D12_RESOURCE_DESC& to = destination.desc;
  if (from.SampleDesc.Count == 1 || from.Width != to.Width || from.Height != to.Height || from.Format != to.Format) {
    violations_.push_back(
        fmt::format(R"(cannot resolve "{}" into "{}": that takes a multisampled source of the same size and format)",
                    source.name, destination.name));
  }
}

void Trace::require(bool rule_holds, std::string_view violation) {
  if (!rule_holds) violations_.emplace_back(violation);
}

}  // namespace offstage::check
