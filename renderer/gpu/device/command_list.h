// Records work for one queue, over and over. Everything the renderer tells the GPU goes through here, which is how
// checked mode sees it. One thread at a time.
#pragma once

#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "renderer/gpu/device/device.h"
#include "renderer/gpu/device/resources.h"
#include "renderer/gpu/device/upload_ring.h"
#include "renderer/gpu/graph/pass_executor.h"
#include "renderer/gpu/pipeline/pipelines.h"

namespace offstage::gpu {

// As many of each as the pipeline's layout says. Constants that the shader does not declare may be left out.
struct Bindings {
  std::array<BufferRange, 2> constants;
  std::vector<View> textures;
  std::vector<Sampler> samplers;
  std::vector<View> storage;

  Layout layout() const {
    return {static_cast<uint32_t>(textures.size()), static_cast<uint32_t>(samplers.size()),
            static_cast<uint32_t>(storage.size())};
  }
};

struct VertexStream {
  BufferRange range;
  uint32_t stride = 0;
  bool per_instance = false;
};

// Each builds a pipeline that a recording lacked.
using MissingPipelines = std::vector<std::function<std::shared_ptr<const Pipeline>()>>;

class CommandList {
 public:
  CommandList(Device& device, Queue& queue);
  ~CommandList();  // Waits, as retire() does.
  CommandList(const CommandList&) = delete;
  CommandList& operator=(const CommandList&) = delete;

  // Starts a recording, once the GPU has finished the last one. With `missing`, a pipeline that is not built yet is
  // noted there and its work is left out, so that nobody waits for the compiler: such a recording must not be
  // submitted.
  void begin(MissingPipelines* missing = nullptr);
  SyncPoint submit();

  // Waits for the last submission, and lets go of the resources it used.
  void retire();

  Device& device() const { return device_; }
  Queue& queue() const { return queue_; }
  ID3D12GraphicsCommandList* native() const { return list_.Get(); }

  // Memory that lasts until the list retires.
  BufferRange allocate(uint64_t size) { return uploads_.allocate(size); }
  uint64_t upload_bytes() const { return uploads_.bytes(); }
  BufferRange upload(std::span<const std::byte> bytes);
  template <typename Constants>
  BufferRange constants(const Constants& value) {
    return upload(std::as_bytes(std::span(&value, 1)));
  }

  // What lies between has this name in a debugger.
  void begin_marker(const std::string& name);
  void end_marker();

  // Equal states mean a UAV barrier.
  void barrier(const Resource& resource, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after, uint32_t mip = 0);

  // The viewport starts as the whole target, and draws reach only the pass's area.
  void begin_pass(const RenderPass& pass);
  void end_pass();
  void set_viewport(const Rect& rect);
  void set_scissor(const Rect& rect);

  // The pipeline that fits the open pass's attachments, or null if it is missing. It lasts until the list retires.
  const Pipeline* pipeline(const GraphicsDesc& desc);
  void bind(const Pipeline& pipeline, const Bindings& bindings);
  void set_constants(std::size_t slot, const BufferRange& constants);  // In place of one of those bound.
  void draw(std::span<const VertexStream> streams, const BufferRange& indices, uint32_t instances);
  // With no indices. The streams are all per instance.
  void draw_vertices(std::span<const VertexStream> streams, uint32_t vertices, uint32_t instances);

  // One triangle over the viewport, from a vertex shader with no inputs. The layout is taken from the bindings.
  void draw_screen(GraphicsDesc desc, const Bindings& bindings);
  // A thread for each pixel, and more up to the next multiple of 8. The layout is taken from the bindings.
  void dispatch(Program program, const Bindings& bindings, uint32_t width, uint32_t height);
  // As many groups as three numbers in `groups` say.
  void dispatch(Program program, const Bindings& bindings, const BufferRange& groups);
  // Tells checked mode that a run of dispatches, perhaps of none, writes all that will be read of this, and that the
  // next touches nothing that those before it wrote, so it needs no barrier.
  void writes_sparsely(const Resource& resource);

  // A texture lies in the buffer as footprint() says.
  void copy(const BufferRange& from, const BufferRange& to);
  void copy(const BufferRange& from, const Texture& to, uint32_t mip = 0);
  void copy(const Texture& from, const Rect& area, const BufferRange& to);  // As a texture of the area's size would.

  // Between begin() and submit() of a list that has since retired, by the GPU's clock.
  double gpu_milliseconds() const;
  const auto& pipelines() const { return pipelines_; }  // Those that it has asked for, until it retires.
  uint32_t draws() const { return draws_; }
  uint64_t triangles() const { return triangles_; }

 private:
  void keep(const Resource& resource) { resources_.try_emplace(resource.native(), resource.native()); }
  const Pipeline* find(PipelineDesc desc);
  std::optional<std::array<UINT, 2>> starts_within_bound(std::span<const VertexStream> streams) const;
  void bind_streams(std::span<const VertexStream> streams);
  void flush_draws();
  bool bind_compute(Program program, const Bindings& bindings);
  void use(const Resource& resource, uint32_t mip, D3D12_RESOURCE_STATES state);
  void use(const View& view, D3D12_RESOURCE_STATES state);

  Device& device_;
  Queue& queue_;
  ComPtr<ID3D12CommandAllocator> allocator_;
  ComPtr<ID3D12GraphicsCommandList> list_;
  bool recording_ = false;
  MissingPipelines* missing_ = nullptr;
  SyncPoint submitted_;

  UploadRing uploads_;
  DescriptorTables tables_;
  ComPtr<ID3D12QueryHeap> timestamps_;
  Buffer ticks_;
  std::unordered_map<ID3D12Resource*, ComPtr<ID3D12Resource>> resources_;
  std::unordered_set<std::shared_ptr<const Pipeline>> pipelines_;
  std::vector<Descriptor> descriptors_;  // Some builds of WARP read a copied descriptor's source late.
  std::optional<check::Trace> trace_;

  RenderPass pass_;
  std::optional<PassDescs> pass_descs_;
  TargetFormats targets_;
  const Pipeline* pipeline_ = nullptr;
  std::vector<VertexStream> streams_;  // Those bound. They reach to their buffers' ends, so later draws can share them.
  BufferRange indices_;
  std::vector<D3D12_DRAW_INDEXED_ARGUMENTS> waiting_draws_;  // Nothing but draws has come since the first of them.
  uint32_t draws_ = 0;
  uint64_t triangles_ = 0;
};

}  // namespace offstage::gpu
