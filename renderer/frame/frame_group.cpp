#include "renderer/frame/frame_group.h"

#include <bit>
#include <vector>

#include "common/thread_pool.h"

namespace offstage::frame {

FrameGroup::Ran FrameGroup::run(gpu::Device& device, Slot& slot, Landing& landing, gpu::ResourcePool& pool,
                                std::size_t part, gpu::MissingPipelines& missing, std::span<Statistics> statistics) {
  Ran ran;
  if (frames_.size() == 1) {
    ran.scene_bytes = frames_.front()->move_into(slot.scene, slot.rays);
    ran.end = frames_.front()->run(landing.outputs, slot.context, pool, part, missing);
    if (!missing.empty()) return ran;
    for (const gpu::CommandList* list : slot.context.lists()) {
      statistics.front().draws += list->draws();
      statistics.front().triangles += list->triangles();
    }
    return ran;
  }

  slot.tables.clear();
  uint64_t bytes = 0;
  for (const auto& frame : frames_) {
    frame->append_tables(slot.tables);
    bytes += frame->readback_bytes();
  }
  ran.scene_bytes = slot.scene.update(slot.tables, {});
  if (!landing.readback || landing.readback->size() < bytes) {
    landing.outputs_of_views.clear();
    landing.readback =
        std::make_shared<gpu::Buffer>(device, "readback", std::bit_ceil(bytes), D3D12_HEAP_TYPE_READBACK);
  }
  landing.outputs_of_views.resize(frames_.size());
  std::vector<gpu::Graph::Member> members;
  members.reserve(frames_.size());
  for (uint64_t offset = 0; const auto& frame : frames_) {
    members.push_back(
        frame->join(slot.scene.buffer(), landing.outputs_of_views[members.size()], landing.readback, offset));
    offset += frame->readback_bytes();
  }
  ran.end = gpu::Graph::run_together(members, slot.context, pool, missing);
  for (std::size_t i = 0; i < members.size(); ++i) {
    statistics[i].draws = members[i].draws;
    statistics[i].triangles = members[i].triangles;
  }
  return ran;
}

void FrameGroup::collect(const Landing& landing, std::span<Result> results) {
  if (results.size() == 1) return landing.outputs.collect(results.front());
  parallel_for(results.size(), [&](std::size_t i) { landing.outputs_of_views[i].collect(results[i]); });
}

}  // namespace offstage::frame
