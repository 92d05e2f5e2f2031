// Holds the pipelines of each running job's last frame. Otherwise jobs that take turns, and together need more than the
// cache keeps, would build them again for every frame.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "renderer/gpu/pipeline/pipelines.h"

namespace offstage::frame {

class JobPipelines {
 public:
  using Set = std::set<std::shared_ptr<const gpu::Pipeline>>;

  void hold(const std::weak_ptr<const void>& job, Set pipelines) {
    const std::lock_guard lock(mutex_);
    if (!job.expired()) held_[job] = std::move(pipelines);
  }

  void forget_ended() {
    const std::lock_guard lock(mutex_);
    std::erase_if(held_, [](const auto& entry) { return entry.first.expired(); });
  }

 private:
  std::mutex mutex_;
  std::map<std::weak_ptr<const void>, Set, std::owner_less<>> held_;
};

}  // namespace offstage::frame
