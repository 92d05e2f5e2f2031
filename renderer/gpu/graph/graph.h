// A frame's passes and the textures and buffers between them. The planner works out the rest, and the graph records it.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "renderer/gpu/device/command_list.h"
#include "renderer/gpu/graph/resource_pool.h"
#include "renderer/plan/plan.h"

namespace offstage::gpu {

// A texture's first mip. The others follow it: mip m is `id + m`.
using TextureId = plan::ResourceId;
using BufferId = plan::ResourceId;

// What one part of a frame owns while it is in flight.
class FrameContext {
 public:
  explicit FrameContext(Device& device) : device_(device) {}

  // Waits for the part's lists, on every queue.
  void retire();

  // Those that the last part submitted.
  const std::vector<CommandList*>& lists() const { return active_; }

 private:
  friend class Graph;
  void restart(ResourcePool& pool);
  CommandList& next_list(plan::Queue queue);

  Device& device_;
  std::vector<std::shared_ptr<const Resource>>
      shared_;  // Between queues, so a later part cannot just queue up for them.
  std::array<std::deque<CommandList>, 2> lists_;
  std::vector<CommandList*> active_;
};

class Graph {
 public:
  using Record = std::function<void(CommandList&)>;

  // Nothing is allocated unless a pass that runs uses it. With an area, passes draw only that, and nobody may read the
  // rest.
  TextureId create(const std::string& name, const TextureDesc& desc, const std::optional<Rect>& area = std::nullopt);

  // The single-sampled form of a colour target. Reading it makes the last pass that drew the target end in RESOLVE.
  TextureId create_resolved(const std::string& name, TextureId source, uint32_t mips = 1);

  // The caller's own shared texture, for the last batch of a part to write once `free` has passed, and another queue to
  // read.
  TextureId adopt(const std::string& name, const Texture& texture, SyncPoint free);

  // For compute shaders to write, and any shader to read. `bytes` is a multiple of 4.
  BufferId create_buffer(const std::string& name, uint64_t bytes);

  void add(plan::Pass pass, Record record);
  void start_part() { ++group_; }  // With the next pass that runs.

  const TextureDesc& desc(TextureId id) const { return entries_[mips_[id].entry].desc; }
  Rect area(TextureId id) const;
  std::vector<TextureId> all_mips(TextureId id) const;

  // For a pass's record function.
  const Texture& texture(TextureId id) const { return *entries_[mips_[id].entry].texture; }
  uint64_t repeat() const { return repeat_; }  // How often its part has run before.
  BufferRange buffer(BufferId id) const { return {entries_[mips_[id].entry].buffer.get(), 0, resources_[id].bytes}; }

  plan::Plan plan(double part_seconds = std::numeric_limits<double>::infinity()) const {
    return plan::make_plan(resources_, passes_, part_seconds);
  }
  plan::Report describe(const plan::Plan& plan) const { return plan::describe(plan, resources_, passes_); }

  double seconds() const;                        // The sum of its passes' estimates.
  uint64_t bytes(const plan::Plan& plan) const;  // The most that it uses at once.

  // Records and submits one part, and returns the end of its last batch. Parts go in order, each as often as the
  // plan repeats it. A resource comes from
  // `pool` for the first part that uses it and goes back after the last, since a queue runs in order. With `missing`,
  // no pipeline is built: if any is noted there, nothing was submitted.
  SyncPoint run(const plan::Plan& plan, FrameContext& context, ResourcePool& pool, std::size_t part = 0,
                MissingPipelines* missing = nullptr);

  // A graph whose plan is one part that runs once, and what it drew.
  struct Member {
    Graph& graph;
    const plan::Plan& plan;
    uint32_t draws = 0;
    uint64_t triangles = 0;
  };

  // As run(), for several at once. Their first passes all come between the same barriers, then their second, and so on,
  // so that small ones fill a GPU together.
  static SyncPoint run_together(std::span<Member> members, FrameContext& context, ResourcePool& pool,
                                MissingPipelines& missing);

 private:
  struct Entry {
    TextureId id = 0;
    TextureDesc desc;
    std::optional<Rect> area;
    std::shared_ptr<const Texture> texture;
    std::shared_ptr<const Buffer> buffer;  // In place of the three above.
  };
  struct Mip {
    std::size_t entry = 0;
    uint32_t level = 0;
  };

  // The first and the last part that use any of its levels, if one does.
  std::optional<std::pair<std::size_t, std::size_t>> life(const plan::Plan& plan, const Entry& entry) const;
  void allocate(const plan::Plan& plan, std::size_t part, FrameContext& context, ResourcePool& pool);
  void release(const plan::Plan& plan, std::size_t part);
  void record(const plan::Batch& batch, CommandList& list) const;
  void record(const plan::Step& step, CommandList& list) const;
  void record(const std::vector<plan::Barrier>& barriers, CommandList& list) const;
  static void record_stage(std::span<Member> members, std::size_t stage, CommandList& list);
  RenderPass render_pass(const plan::Step& step) const;

  std::vector<Entry> entries_;
  std::vector<Mip> mips_;  // One for each resource.
  std::vector<plan::Resource> resources_;
  std::vector<plan::Pass> passes_;
  std::vector<Record> records_;
  std::vector<SyncPoint> before_last_batch_;
  std::vector<SyncPoint> ends_;  // Of the batches submitted.
  uint32_t group_ = 0;
  uint64_t repeat_ = 0;
};

}  // namespace offstage::gpu
