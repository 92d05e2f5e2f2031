#include "renderer/frame/collector.h"

#include <utility>

#include "common/error.h"
#include "renderer/frame/frame_group.h"

namespace offstage::frame {
namespace {

void keep_promises(Unfinished& group, std::vector<Statistics> statistics, bool keeps_room) {
  const MemoryGate::Reservation room = std::move(group.room);
  const auto count = static_cast<double>(statistics.size());
  for (std::size_t i = 0; i < statistics.size(); ++i) {
    std::promise<Result> promise = std::move(group.promises[i]);
    Result result = std::move(group.results[i]);
    if (group.failure) {
      promise.set_exception(group.failure);
      continue;
    }
    result.statistics = std::move(statistics[i]);
    result.statistics.direct_ms = group.times.direct_ms / count;
    result.statistics.compute_ms = group.times.compute_ms / count;
    if (keeps_room) result.room = room;
    promise.set_value(std::move(result));
  }
}

}  // namespace

// A task lives as long as its future, so each lets go of what it holds as it runs. One waits only for those that were
// submitted before it.
void Collector::add_part(const std::shared_ptr<Unfinished>& group, Slot& slot, Landing& landing,
                         std::shared_ptr<void> flight) {
  slot.finished = waiter_.submit([this, &slot, flight = std::move(flight), on_hang = group->on_hang]() mutable {
    const std::shared_ptr<void> until_free = std::move(flight);
    return wait_for(slot, std::exchange(on_hang, nullptr));
  });
  landing.read = readers_.submit([held = group, &landing, finished = slot.finished, earlier = group->read]() mutable {
    const std::shared_ptr<Unfinished> whole = std::move(held);
    if (earlier.valid()) std::exchange(earlier, {}).wait();
    try {
      const QueueTimes times = finished.get();
      whole->times.direct_ms += times.direct_ms;
      whole->times.compute_ms += times.compute_ms;
      FrameGroup::collect(landing, whole->results);
    } catch (...) {
      if (!whole->failure) whole->failure = std::current_exception();
    }
  });
  group->read = landing.read;
}

void Collector::deliver(const std::shared_ptr<Unfinished>& group, std::vector<Statistics> statistics, bool keeps_room) {
  readers_.submit([held = group, read = group->read, statistics = std::move(statistics), keeps_room]() mutable {
    if (read.valid()) read.wait();
    keep_promises(*std::exchange(held, nullptr), std::move(statistics), keeps_room);
  });
}

QueueTimes Collector::wait_for(Slot& slot, const std::function<void()>& on_hang) {
  try {
    slot.context.retire();
  } catch (const Error& error) {
    // The first to fail is the one that the GPU was working on.
    if (!device_.hung() || std::exchange(blamed_, true)) throw;
    if (on_hang) on_hang();
    throw Error(Reason::kDeviceHung, error.what());
  }
  QueueTimes times;
  for (const gpu::CommandList* list : slot.context.lists()) {
    const bool direct = list->queue().type() == D3D12_COMMAND_LIST_TYPE_DIRECT;
    (direct ? times.direct_ms : times.compute_ms) += list->gpu_milliseconds();
  }
  return times;
}

}  // namespace offstage::frame
