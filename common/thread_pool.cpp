#include "common/thread_pool.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace offstage {
namespace {

// The packaged TBB is not instrumented, so ThreadSanitizer has to be told of the order that it keeps.
#ifdef __SANITIZE_THREAD__
void comes_before(void* event) { __tsan_release(event); }
void comes_after(void* event) { __tsan_acquire(event); }
#else
void comes_before(void*) {}
void comes_after(void*) {}
#endif

}  // namespace

ThreadPool::ThreadPool(unsigned threads) {
  for (unsigned i = 0; i < std::max(threads, 1U); ++i) threads_.emplace_back([this] { work(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::enqueue(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  changed_.notify_one();
}

void ThreadPool::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  // TBB would report whichever failure came first in time, and a file's error should not depend on that.
  std::atomic<std::size_t> failed_index = count;
  std::mutex mutex;
  std::exception_ptr failure;
  static char start = 0;  // A capture would be read before the order is known.
  char end = 0;
  const auto run = [&](std::size_t i) {
    comes_after(&start);
    try {
      if (i < failed_index) body(i);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (i < failed_index) {
        failed_index = i;
        failure = std::current_exception();
      }
    }
    comes_before(&end);
  };
  comes_before(&start);
  // A caller may hold a lock, so while it waits it must not take up other work, which may want that lock.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, run); });
  comes_after(&end);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace offstage
