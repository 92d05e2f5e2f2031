#include "server/load/fair_pool.h"

#include <algorithm>

namespace offstage::server {

FairPool::FairPool(unsigned threads, unsigned share) : share_(share) {
  while (threads_.size() < threads) threads_.emplace_back([this] { work(); });
}

FairPool::~FairPool() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

uint32_t FairPool::waiting() const {
  const std::lock_guard lock(mutex_);
  return waiting_;
}

void FairPool::enqueue(uint64_t id, std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  auto client = std::ranges::find(clients_, id, &Client::id);
  if (client == clients_.end()) client = clients_.insert(client, Client{.id = id});
  client->tasks.push_back(std::move(task));
  ++waiting_;
  changed_.notify_one();
}

void FairPool::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    const auto client = std::ranges::find_if(
        clients_, [&](const Client& each) { return !each.tasks.empty() && each.running < share_; });
    if (client == clients_.end()) {
      if (stopping_) return;  // What is left belongs to clients with a task running, whose thread will come back.
      changed_.wait(lock);
      continue;
    }
    std::function<void()> task = std::move(client->tasks.front());
    client->tasks.pop_front();
    --waiting_;
    ++client->running;
    clients_.splice(clients_.end(), clients_, client);
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    if (--client->running == 0 && client->tasks.empty()) clients_.erase(client);
  }
}

}  // namespace offstage::server
