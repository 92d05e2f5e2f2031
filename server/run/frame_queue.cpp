#include "server/run/frame_queue.h"

#include <algorithm>
#include <utility>

#include "common/cancellation.h"

namespace offstage::server {

bool FrameQueue::wait_for_room(uint64_t bytes) {
  std::unique_lock lock(mutex_);
  const auto fits = [&] {
    const uint64_t needed = bytes_ + bytes;
    return items_.size() < max_frames_ && needed <= max_bytes_ &&
           (needed <= lease_.bytes() || lease_.add_if_spare(needed - lease_.bytes()));
  };
  changed_.wait(lock, [&] { return abandoned_ || items_.empty() || fits(); });
  if (abandoned_) return false;
  if (bytes > lease_.bytes()) lease_.add(bytes - lease_.bytes());
  return true;
}

bool FrameQueue::has_spare(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const uint64_t needed = bytes_ + bytes;
  return needed <= max_bytes_ && (needed <= lease_.bytes() || lease_.add_if_spare(needed - lease_.bytes()));
}

std::size_t FrameQueue::free_places() {
  const std::lock_guard lock(mutex_);
  return max_frames_ - std::min<std::size_t>(items_.size(), max_frames_);
}

bool FrameQueue::empty() {
  const std::lock_guard lock(mutex_);
  return items_.empty();
}

bool FrameQueue::wait_until_sent() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return abandoned_ || items_.empty(); });
  return !abandoned_;
}

void FrameQueue::push(std::future<Drawn> frame, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  items_.push_back({std::move(frame), bytes});
  bytes_ += bytes;
  report_.reset();
  changed_.notify_all();
}

void FrameQueue::report(double share) {
  const std::lock_guard lock(mutex_);
  if (!items_.empty()) return;
  report_ = share;
  changed_.notify_all();
}

void FrameQueue::close(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  failure_ = std::move(failure);
  changed_.notify_all();
}

std::optional<FrameQueue::Drawn> FrameQueue::next(const std::function<bool()>& cancelled,
                                                  const std::function<void(double)>& progress) {
  std::unique_lock lock(mutex_);
  if (std::exchange(sending_, false)) {
    bytes_ -= items_.front().bytes;
    items_.pop_front();
    changed_.notify_all();
  }
  while (!closed_ && items_.empty()) {
    if (const std::optional<double> share = std::exchange(report_, std::nullopt)) {
      lock.unlock();
      progress(*share);
      lock.lock();
    } else {
      changed_.wait(lock);
    }
  }
  if (items_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return std::nullopt;
  }
  sending_ = true;
  std::future<Drawn> frame = std::move(items_.front().frame);
  lock.unlock();
  while (frame.wait_for(kCancellationCheck) != std::future_status::ready) {
    if (cancelled()) throw cancellation();
  }
  return frame.get();
}

void FrameQueue::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

}  // namespace offstage::server
