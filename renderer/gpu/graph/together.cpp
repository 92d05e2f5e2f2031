// Several graphs in one submission. It goes in stages, on the compute queue and the direct queue by turns, and a
// graph's batches take one stage after another. Each stage waits for the one before.
#include <algorithm>
#include <thread>

#include "common/thread_pool.h"
#include "renderer/gpu/graph/graph.h"

namespace offstage::gpu {
namespace {

constexpr std::size_t kFewestInAList = 8;  // Each list is recorded on a thread of its own.

plan::Queue queue_of(std::size_t stage) { return stage % 2 == 0 ? plan::Queue::kCompute : plan::Queue::kDirect; }

// Within a part, batches are on the two queues by turns.
std::size_t first_stage(const plan::Plan& plan) { return plan.batches.front().queue == queue_of(0) ? 0 : 1; }

const plan::Batch* batch_in(const plan::Plan& plan, std::size_t stage) {
  if (plan.batches.empty() || stage < first_stage(plan)) return nullptr;
  const std::size_t index = stage - first_stage(plan);
  return index < plan.batches.size() ? &plan.batches[index] : nullptr;
}

}  // namespace

void Graph::record_stage(std::span<Member> members, std::size_t stage, CommandList& list) {
  std::vector<std::pair<Member*, const plan::Batch*>> batches;
  for (Member& member : members) {
    if (const plan::Batch* batch = batch_in(member.plan, stage)) batches.emplace_back(&member, batch);
  }
  for (std::size_t step = 0; !batches.empty(); ++step) {
    for (const auto& [member, batch] : batches)
      member->graph.record(step < batch->steps.size() ? batch->steps[step].barriers : batch->closing_barriers, list);
    std::erase_if(batches, [step](const auto& each) { return step == each.second->steps.size(); });
    for (const auto& [member, batch] : batches) {
      const uint32_t draws = list.draws();
      const uint64_t triangles = list.triangles();
      member->graph.record(batch->steps[step], list);
      member->draws += list.draws() - draws;
      member->triangles += list.triangles() - triangles;
    }
  }
}

SyncPoint Graph::run_together(std::span<Member> members, FrameContext& context, ResourcePool& pool,
                              MissingPipelines& missing) {
  context.restart(pool);
  const std::size_t shares =
      std::clamp<std::size_t>(members.size() / kFewestInAList, 1, std::max(std::thread::hardware_concurrency(), 1U));
  const auto members_of = [&](std::size_t share) {
    const std::size_t first = members.size() * share / shares;
    return members.subspan(first, (members.size() * (share + 1) / shares) - first);
  };
  SyncPoint end;
  try {
    std::size_t stages = 0;
    for (const Member& member : members) {
      member.graph.allocate(member.plan, 0, context, pool);
      stages = std::max(stages, member.plan.batches.size() + 1);
    }
    std::vector<std::vector<std::pair<std::size_t, CommandList*>>> lists(shares);
    for (std::size_t stage = 0; stage < stages; ++stage) {
      for (std::size_t share = 0; share < shares; ++share) {
        const auto takes_part = [stage](const Member& member) { return batch_in(member.plan, stage) != nullptr; };
        if (std::ranges::any_of(members_of(share), takes_part))
          lists[share].emplace_back(stage, &context.next_list(queue_of(stage)));
      }
    }
    std::vector<MissingPipelines> lacking(shares);
    parallel_for(shares, [&](std::size_t share) {
      for (const auto& [stage, list] : lists[share]) {
        list->begin(&lacking[share]);
        record_stage(members_of(share), stage, *list);
      }
    });
    for (const MissingPipelines& each : lacking) missing.insert(missing.end(), each.begin(), each.end());
    if (!missing.empty()) return {};
    for (CommandList* list : context.active_) {
      list->queue().wait(end);
      end = list->submit();
    }
  } catch (...) {
    pool.clear();
    throw;
  }
  pool.age();
  for (const Member& member : members) member.graph.release(member.plan, 0);
  return end;
}

}  // namespace offstage::gpu
