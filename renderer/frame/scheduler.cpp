#include "renderer/frame/scheduler.h"

#include <algorithm>

#include "common/cancellation.h"

namespace offstage::frame {
namespace {

constexpr std::size_t kRememberedClients = 4096;

}  // namespace

Scheduler::Recording::Recording(Scheduler& scheduler, uint64_t client, const std::function<bool()>& cancelled)
    : scheduler_(scheduler), client_(client) {
  std::unique_lock lock(scheduler.mutex_);
  Waiter waiter{.client = client, .arrived = ++scheduler.clock_};
  scheduler.waiters_.push_back(&waiter);
  scheduler.choose();
  while (true) {
    if (cancelled && cancelled()) {
      scheduler.waiters_.remove(&waiter);
      if (waiter.chosen) scheduler.taken_ = false;
      scheduler.choose();
      throw cancellation();
    }
    if (waiter.chosen) return;
    waiter.changed.wait_for(lock, kCancellationCheck);
  }
}

Scheduler::Recording::~Recording() {
  const std::lock_guard lock(scheduler_.mutex_);
  scheduler_.taken_ = false;
  if (scheduler_.clients_.size() > kRememberedClients) {
    std::erase_if(scheduler_.clients_, [](const auto& item) { return item.second.in_flight == 0; });
  }
  scheduler_.choose();
}

std::shared_ptr<void> Scheduler::Recording::fly() {
  {
    const std::lock_guard lock(scheduler_.mutex_);
    ++scheduler_.in_flight_;
    ++scheduler_.clients_[client_].in_flight;
  }
  return {nullptr,
          [&scheduler = scheduler_, client = client_, now = Clock::now()](void*) { scheduler.land(client, now); }};
}

uint32_t Scheduler::waiting() const {
  const std::lock_guard lock(mutex_);
  return static_cast<uint32_t>(waiters_.size());
}

void Scheduler::choose() {
  if (taken_ || in_flight_ == slots_) return;
  Waiter* next = nullptr;
  uint64_t earliest = UINT64_MAX;
  for (Waiter* waiter : waiters_) {
    uint64_t since = waiter->arrived;
    if (waiter->client != 0) {
      const Client& client = clients_[waiter->client];
      if (client.in_flight > 0 && !client.quick) continue;
      since = std::max(since, client.last_turn);  // A turn sends all of a client's frames to the back.
    }
    if (since < earliest) {
      earliest = since;
      next = waiter;
    }
  }
  if (next == nullptr) return;
  waiters_.remove(next);
  clients_[next->client].last_turn = ++clock_;
  taken_ = true;
  next->chosen = true;
  next->changed.notify_one();
}

void Scheduler::land(uint64_t id, Clock::time_point submitted) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  Client& client = clients_[id];
  // Time spent behind other frames does not count.
  client.quick = now - std::max(submitted, last_landing_) < quick_;
  last_landing_ = now;
  --client.in_flight;
  --in_flight_;
  choose();
}

}  // namespace offstage::frame
