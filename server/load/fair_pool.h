// Threads that serve clients in turn, so that one client's backlog does not delay another's task.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace offstage::server {

// A client's tasks start in the order given. Destruction finishes those that are queued.
class FairPool {
 public:
  // No client has more than `share` of the threads at once, which keeps the rest free while its tasks are slow.
  FairPool(unsigned threads, unsigned share);
  ~FairPool();
  FairPool(const FairPool&) = delete;
  FairPool& operator=(const FairPool&) = delete;

  // The future carries the task's result or its exception.
  template <typename Function>
  auto submit(uint64_t client, Function function) {
    auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Function>()>>(std::move(function));
    auto result = task->get_future();
    enqueue(client, [task] { (*task)(); });
    return result;
  }

  unsigned share() const { return share_; }
  uint32_t waiting() const;

 private:
  struct Client {
    uint64_t id = 0;
    unsigned running = 0;
    std::deque<std::function<void()>> tasks;
  };

  void enqueue(uint64_t id, std::function<void()> task);
  void work();

  const unsigned share_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Client> clients_;  // Those with tasks, the next to be served first.
  uint32_t waiting_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;  // Last, so that they end while the rest is whole.
};

}  // namespace offstage::server
