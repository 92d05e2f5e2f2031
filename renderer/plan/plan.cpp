// The planner's second half: barriers within a batch, and waits between batches.
#include "renderer/plan/plan.h"

#include <algorithm>
#include <array>
#include <map>

#include "renderer/plan/accesses.h"

namespace offstage::plan {
namespace {

using States = std::map<ResourceId, D3D12_RESOURCE_STATES>;

States needed_states(const Step& step, const std::vector<Pass>& passes) {
  States states;
  for (const std::size_t index : step.passes) {
    const Pass& pass = passes[index];
    const bool draws = pass.queue == Queue::kDirect && pass.writes.empty();
    for (const ResourceId id : pass.reads) {
      states[id] |= draws ? D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE : D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
    }
    for (const ResourceId id : pass.sized_by) states[id] |= D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT;
    for (const ResourceId id : pass.reads_back) states[id] |= D3D12_RESOURCE_STATE_COPY_SOURCE;
    for (const ResourceId id : pass.writes) states[id] = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
  }
  for (const Access& color : step.colors) {
    states[color.id] = D3D12_RESOURCE_STATE_RENDER_TARGET;
    if (color.end == End::kResolve) states[color.resolve_to] = D3D12_RESOURCE_STATE_RESOLVE_DEST;
  }
  if (step.depth) states[step.depth->id] = D3D12_RESOURCE_STATE_DEPTH_WRITE;
  return states;
}

// A batch waits for the latest batch of the other queue that touched one of its resources, unless its queue has
// already waited that far. Reads count too, because moving a resource out of COMMON is a write.
void derive_waits(Plan& plan, const std::vector<Pass>& passes) {
  std::map<ResourceId, std::size_t> last_batch;
  std::array<std::optional<std::size_t>, 2> waited;
  for (std::size_t index = 0; index < plan.batches.size(); ++index) {
    Batch& batch = plan.batches[index];
    std::optional<std::size_t>& already = waited[static_cast<std::size_t>(batch.queue)];
    for (const Step& step : batch.steps) {
      for (const auto& [id, state] : needed_states(step, passes)) {
        if (const auto last = last_batch.find(id);
            last != last_batch.end() && plan.batches[last->second].queue != batch.queue) {
          plan.shared[id] = true;
          if (already < last->second) already = batch.wait_for = last->second;
        }
        last_batch[id] = index;
        plan.lives[id] = {plan.used[id] ? plan.lives[id].first : batch.part, batch.part};
        plan.used[id] = true;
        plan.last_queues[id] = batch.queue;
      }
    }
  }
}

void derive_barriers(Batch& batch, const std::vector<D3D12_RESOURCE_STATES>& homes, const std::vector<Pass>& passes) {
  States current;
  for (Step& step : batch.steps) {
    for (const auto& [id, state] : needed_states(step, passes)) {
      const auto [entry, first_use] = current.try_emplace(id, homes[id]);
      const bool rewritten = !first_use && state == D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
      if (entry->second != state || rewritten) step.barriers.push_back({id, entry->second, state});
      entry->second = state;
    }
  }
  for (const auto& [id, state] : current) {
    if (state != homes[id]) batch.closing_barriers.push_back({id, state, homes[id]});
  }
}

}  // namespace

uint64_t Plan::repeats(std::size_t part) const {
  return batches.empty() ? 1 : std::ranges::lower_bound(batches, part, {}, &Batch::part)->repeats;
}

uint64_t Plan::submissions() const {
  uint64_t sum = parts();
  for (const Batch& batch : batches) sum += batch.repeats - 1;
  return sum;
}

D3D12_RESOURCE_STATES home_state(Kind kind, bool shared) {
  if (shared || kind == Kind::kBuffer) return D3D12_RESOURCE_STATE_COMMON;
  if (kind == Kind::kColor) return D3D12_RESOURCE_STATE_RENDER_TARGET;
  return kind == Kind::kStorage ? D3D12_RESOURCE_STATE_UNORDERED_ACCESS : D3D12_RESOURCE_STATE_DEPTH_WRITE;
}

Plan make_plan(const std::vector<Resource>& resources, const std::vector<Pass>& passes, double part_seconds) {
  Plan plan{.batches = derive_accesses(resources, passes, part_seconds), .used = std::vector<bool>(resources.size())};
  plan.lives.resize(resources.size());
  plan.last_queues.resize(resources.size());
  for (const Resource& resource : resources) plan.shared.push_back(resource.exported);
  derive_waits(plan, passes);

  std::vector<D3D12_RESOURCE_STATES> homes;
  homes.reserve(resources.size());
  for (ResourceId id = 0; id < resources.size(); ++id) homes.push_back(home_state(resources[id].kind, plan.shared[id]));
  for (Batch& batch : plan.batches) derive_barriers(batch, homes, passes);
  return plan;
}

}  // namespace offstage::plan
