// Work spread over the processor's cores.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace offstage {

// Runs tasks in the order given. Destruction finishes those that are queued.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads = std::thread::hardware_concurrency());
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // The future carries the task's result or its exception.
  template <typename Function>
  auto submit(Function function) {
    auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Function>()>>(std::move(function));
    auto result = task->get_future();
    enqueue([task] { (*task)(); });
    return result;
  }

  std::size_t size() const { return threads_.size(); }

 private:
  void enqueue(std::function<void()> task);
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

// Calls body(0) to body(count - 1) on every core and waits. Rethrows the exception of the lowest failing index.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace offstage
