#include "renderer/check/checker.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"

namespace offstage::check {
namespace {

void advance(Clock& clock, const Clock& other) {
  for (uint32_t queue = 0; queue < kQueueCount; ++queue) clock[queue] = std::max(clock[queue], other[queue]);
}

// A queue whose part in `earlier` is not known to be over at `now`.
std::optional<uint32_t> unfinished(const Clock& earlier, const Clock& now) {
  for (uint32_t queue = 0; queue < kQueueCount; ++queue) {
    if (earlier[queue] > now[queue]) return queue;
  }
  return std::nullopt;
}

bool always_decays(const Resource& resource) {
  return resource.heap == D3D12_HEAP_TYPE_DEFAULT &&
         (resource.desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER ||
          (resource.desc.Flags & D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS) != 0);
}

bool can_promote(const Resource& resource, const Subresource& mip, D3D12_RESOURCE_STATES state) {
  const auto any_texture = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE | D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE |
                           D3D12_RESOURCE_STATE_COPY_SOURCE | D3D12_RESOURCE_STATE_COPY_DEST;
  const bool reads_accumulate = mip.promoted && !is_write_state(mip.state) && !is_write_state(state);
  return (mip.state == D3D12_RESOURCE_STATE_COMMON || reads_accumulate) &&
         (always_decays(resource) || (state | any_texture) == any_texture);
}

// Runs one list's events on copies of the subresources that it touches.
class Replay {
 public:
  Replay(uint32_t queue, const Clock& now) : queue_(queue), now_(now) {}

  void run(const Event& event) {
    Resource& resource = *event.resource;
    Subresource& mip = touched_.try_emplace({&resource, event.mip}, resource.mips[event.mip]).first->second;
    check_order(event, mip);
    switch (event.kind) {
      case Event::Kind::kTransition:
        if (mip.state != event.state) {
          fail(resource, "is in state {}, but a barrier takes it from {}", state_name(mip.state),
               state_name(event.state));
        }
        mip.state = event.after;
        mip.promoted = false;
        [[fallthrough]];
      case Event::Kind::kUnorderedBarrier:
        mip.unordered_write_pending = false;
        break;
      case Event::Kind::kRead:
        use(event, mip);
        if (!mip.defined[event.stencil ? 1 : 0]) fail(resource, "is read, but was discarded or never written");
        break;
      case Event::Kind::kSparseWrite:
        mip.unordered_write_pending = false;
        use(event, mip);
        mip.defined[0] = true;
        break;
      case Event::Kind::kWrite:
      case Event::Kind::kDiscard:
        use(event, mip);
        mip.defined[event.stencil ? 1 : 0] = event.kind == Event::Kind::kWrite;
        mip.unordered_write_pending = event.state == D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
        break;
    }
  }

  void commit() {
    for (auto& [key, mip] : touched_) {
      if (always_decays(*key.first) || (mip.promoted && !is_write_state(mip.state))) {
        mip.state = D3D12_RESOURCE_STATE_COMMON;
      }
      mip.promoted = false;
      mip.unordered_write_pending = false;
      key.first->mips[key.second] = mip;
    }
  }

  const std::vector<std::string>& violations() const { return violations_; }

 private:
  template <typename... Args>
  void fail(const Resource& resource, fmt::format_string<Args...> format, Args&&... args) {
    violations_.push_back(fmt::format("\"{}\" {}", resource.name, fmt::format(format, std::forward<Args>(args)...)));
  }

  void check_order(const Event& event, Subresource& mip) {
    const Resource& resource = *event.resource;
    const bool writes = event.kind != Event::Kind::kRead;
    if (const auto other = unfinished(writes ? mip.last_use : mip.last_write, now_)) {
      fail(resource, "is used on the {} queue with no Wait for its use on the {} queue", kQueueNames[queue_],
           kQueueNames[*other]);
    }
    if (resource.only_queue && *resource.only_queue != queue_) {
      fail(resource, "is a back buffer of the {} queue, but the {} queue uses it", kQueueNames[*resource.only_queue],
           kQueueNames[queue_]);
    }
    if (resource.locked && writes) fail(resource, "is written, but is not the current back buffer");
    mip.last_use[queue_] = now_[queue_];
    if (writes) mip.last_write[queue_] = now_[queue_];
  }

  void use(const Event& event, Subresource& mip) {
    const Resource& resource = *event.resource;
    if (mip.unordered_write_pending) fail(resource, "is used after an unordered write with no barrier between");
    if ((mip.state & event.state) == event.state) return;
    if (can_promote(resource, mip, event.state)) {
      mip.state |= event.state;
      mip.promoted = true;
    } else {
      fail(resource, "is used as {} while in state {}: a barrier is missing", state_name(event.state),
           state_name(mip.state));
    }
  }

  uint32_t queue_;
  Clock now_;
  std::map<std::pair<Resource*, uint32_t>, Subresource> touched_;
  std::vector<std::string> violations_;
};

}  // namespace

void Checker::report(const std::string& violation) const {
  if (!on_violation_) throw Error(Reason::kRuleViolation, "checked mode: " + violation);
  on_violation_(violation);
}

void Checker::submit(uint32_t queue, uint64_t value, const Trace& trace) {
  const std::lock_guard lock(mutex_);
  Clock now = queues_[queue];
  advance(now, host_);
  now[queue] = value;

  Replay replay(queue, now);
  for (const Event& event : trace.events()) replay.run(event);
  for (const std::string& violation : trace.violations()) report(violation);
  for (const std::string& violation : replay.violations()) report(violation);
  replay.commit();
  queues_[queue] = signals_[queue][value] = now;
}

void Checker::join(Clock& clock, uint32_t queue, uint64_t value) const {
  if (const auto signal = signals_[queue].find(value); signal != signals_[queue].end()) advance(clock, signal->second);
}

void Checker::queue_waits(uint32_t queue, uint32_t other, uint64_t value) {
  const std::lock_guard lock(mutex_);
  if (value > queues_[other][other]) {
    report(fmt::format("the {} queue waits for a signal that the {} queue has not been given", kQueueNames[queue],
                       kQueueNames[other]));
  }
  join(queues_[queue], other, value);
}

void Checker::host_waited(uint32_t queue, uint64_t value) {
  const std::lock_guard lock(mutex_);
  join(host_, queue, value);
  for (uint32_t each = 0; each < kQueueCount; ++each) {
    signals_[each].erase(signals_[each].begin(), signals_[each].upper_bound(host_[each]));
  }
}

void Checker::set_back_buffer(Resource& resource, uint32_t queue, bool current) {
  const std::lock_guard lock(mutex_);
  resource.only_queue = queue;
  resource.locked = !current;
}

bool Checker::host_saw(uint32_t queue, uint64_t value) {
  const std::lock_guard lock(mutex_);
  return host_[queue] >= value;
}

void Checker::presents(Resource& resource, bool discards) {
  const std::lock_guard lock(mutex_);
  Subresource& mip = resource.mips.front();
  if (mip.state != D3D12_RESOURCE_STATE_PRESENT) {
    report(fmt::format("\"{}\" is presented in state {}, not PRESENT", resource.name, state_name(mip.state)));
  }
  if (!mip.defined[0]) report(fmt::format("\"{}\" is presented, but was discarded or never written", resource.name));
  if (discards) mip.defined[0] = false;
}

void Checker::require_idle(const Resource& resource, std::string_view action) {
  const std::lock_guard lock(mutex_);
  for (const Subresource& mip : resource.mips) {
    if (const auto queue = unfinished(mip.last_use, host_)) {
      report(fmt::format("\"{}\" is {} with no wait for the {} queue", resource.name, action, kQueueNames[*queue]));
    }
  }
}

}  // namespace offstage::check
