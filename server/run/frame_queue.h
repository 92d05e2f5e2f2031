// Frames on their way from the thread that draws to the thread that sends, in order.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

#include "offstage/v1/service.pb.h"
#include "server/load/admission.h"

namespace offstage::server {

// It bounds how far drawing runs ahead of a slow client, in frames and in bytes. Beyond one frame, it takes only
// memory that the server can spare.
class FrameQueue {
 public:
  // Those that were drawn together, as far as the first that failed.
  struct Drawn {
    std::vector<v1::Frame> frames;
    std::exception_ptr failure;
  };

  FrameQueue(const Ticket& ticket, std::size_t max_frames, uint64_t max_bytes)
      : max_frames_(max_frames), max_bytes_(max_bytes), lease_(ticket) {}

  // For the thread that draws. The waits return false once the queue is abandoned, and the first may throw kQueueFull.
  bool wait_for_room(uint64_t bytes);
  bool has_spare(uint64_t bytes);  // After that: whether there is this much room instead.
  std::size_t free_places();       // For push().
  bool empty();
  bool wait_until_sent();
  void push(std::future<Drawn> frame, uint64_t bytes);
  void report(double share);  // Of the frame that is being drawn. It is dropped while earlier ones wait.
  void close(std::exception_ptr failure = nullptr);

  // For the thread that sends. next() waits for the next frame, and frees the room of the one before. It gives nothing
  // at the end, and throws a failure in its turn, after the frames that came before it, or kCancelled soon after
  // `cancelled` returns true. While it waits for the thread that draws, it gives that one's reports to `progress`.
  std::optional<Drawn> next(const std::function<bool()>& cancelled, const std::function<void(double)>& progress);
  void abandon();

 private:
  struct Item {
    std::future<Drawn> frame;
    uint64_t bytes = 0;
  };

  const std::size_t max_frames_;
  const uint64_t max_bytes_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;  // The first stays while it is being sent.
  uint64_t bytes_ = 0;
  Lease lease_;  // The most that those bytes have been.
  std::optional<double> report_;
  bool sending_ = false;
  bool closed_ = false;
  bool abandoned_ = false;
  std::exception_ptr failure_;
};

}  // namespace offstage::server
