// The pass planner: passes in; accesses, barriers and waits between queues out. It needs no GPU.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "renderer/d3d12.h"
#include "renderer/plan/report.h"

namespace offstage::plan {

enum class Queue : uint8_t { kDirect, kCompute };

// How a resource is written: as an attachment of one of three kinds, or by a compute shader, as a texture or a buffer.
enum class Kind : uint8_t { kColor, kDepth, kDepthStencil, kStorage, kBuffer };

using ResourceId = uint32_t;

// A buffer, or one mip level of a texture. It holds nothing when the plan starts.
struct Resource {
  std::string name;
  Kind kind = Kind::kColor;
  uint64_t bytes = 0;  // Of all samples; of the depth plane alone if there is a stencil one.
  uint64_t stencil_bytes = 0;
  std::optional<ResourceId> resolves_from;  // This is the single-sampled form of that target.
  bool exported = false;                    // Another queue reads it after the plan.
};

// What a pass wants of an attachment's earlier contents.
enum class Load : uint8_t {
  kKeep,       // It draws over them, or over the clear value if there are none.
  kClear,      // It draws over the clear value.
  kOverwrite,  // It writes every pixel.
};

struct Attachment {
  ResourceId id = 0;
  Load load = Load::kKeep;
};

struct DepthAttachment {
  ResourceId id = 0;
  Load load = Load::kKeep;
  bool depth = true;  // Which planes the pass tests or writes.
  bool stencil = false;
};

struct Pass {
  std::string name;
  Queue queue = Queue::kDirect;
  std::vector<Attachment> colors;
  std::optional<DepthAttachment> depth;
  std::vector<ResourceId> reads;       // By its shaders.
  std::vector<ResourceId> sized_by;    // Buffers that say how many groups it dispatches.
  std::vector<ResourceId> writes;      // Whole, by its compute shader.
  std::vector<ResourceId> reads_back;  // Copied to main memory, which is reason enough for the pass to run.
  bool continues = false;              // It writes only more of what an earlier pass began to.
  double seconds = 0;                  // An estimate.
  uint64_t repeats = 1;                // Above 1, it is a part of its own, which runs that many times.
  uint32_t group = 0;                  // Passes of different groups are never in one part.
};

enum class Begin : uint8_t { kClear, kDiscard, kPreserve, kNoAccess };
enum class End : uint8_t { kDiscard, kPreserve, kResolve, kNoAccess };

struct Access {
  ResourceId id = 0;
  Begin begin = Begin::kNoAccess;
  End end = End::kNoAccess;
  ResourceId resolve_to = 0;     // With kResolve.
  bool preserve_source = false;  // Likewise.
};

// Equal states mean a UAV barrier.
struct Barrier {
  ResourceId id = 0;
  D3D12_RESOURCE_STATES before = D3D12_RESOURCE_STATE_COMMON;
  D3D12_RESOURCE_STATES after = D3D12_RESOURCE_STATE_COMMON;
};

// A render pass, made of one or more declared passes, or one pass that has no attachments.
struct Step {
  std::vector<std::size_t> passes;
  std::vector<Barrier> barriers;  // Recorded first.
  std::vector<Access> colors;
  std::optional<Access> depth;  // Both planes are present, or neither.
  std::optional<Access> stencil;
};

// One command list. Between batches every resource rests in its home state.
struct Batch {
  Queue queue = Queue::kDirect;
  std::optional<std::size_t> wait_for;  // An earlier batch on the other queue.
  std::vector<Step> steps;
  std::vector<Barrier> closing_barriers;
  std::size_t part = 0;  // The batches of a part are submitted together. Other frames may run between parts.
  uint64_t repeats = 1;  // Of its part.
};

struct Plan {
  std::vector<Batch> batches;
  // For each resource.
  std::vector<bool> used;
  std::vector<bool> shared;  // Between queues.
  std::vector<Queue> last_queues;
  std::vector<std::pair<std::size_t, std::size_t>> lives;  // The first and the last part that use it.

  std::size_t parts() const { return batches.empty() ? 1 : batches.back().part + 1; }
  uint64_t repeats(std::size_t part) const;
  uint64_t submissions() const;  // Each part, as often as it runs.
};

// A shared resource rests in COMMON, which every queue can take, and so does a buffer, which decays to it. Any other
// rests in the state in which it is written.
D3D12_RESOURCE_STATES home_state(Kind kind, bool shared);

// Passes run in the order given; those whose results nobody wants drop out. A part ends before the pass that would
// take it past `part_seconds`.
Plan make_plan(const std::vector<Resource>& resources, const std::vector<Pass>& passes,
               double part_seconds = std::numeric_limits<double>::infinity());

Report describe(const Plan& plan, const std::vector<Resource>& resources, const std::vector<Pass>& passes);

}  // namespace offstage::plan
