#include "server/run/shared_ring.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "common/error.h"
#include "common/thread_pool.h"

namespace offstage::server {
namespace {

constexpr uint64_t kLeastBytes = 32 << 10;
constexpr uint64_t kFramesOfRoom = 4;  // Few, so that its pages are used again while they are warm.
constexpr uint64_t kBytesAThread = 2 << 20;
constexpr std::chrono::milliseconds kPatience{100};

bool is_random(const std::string& text) {
  return text.size() == 32 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool gains(const v1::OutputData& output) {
  return output.size() >= kLeastBytes && output.size() <= kSharedBytes - kSharedHeaderBytes;
}

}  // namespace

SharedRing::SharedRing(const v1::SharedMemory* offer, const Ticket& ticket) : lease_(ticket) {
  if (offer == nullptr) return;
  if (!is_random(offer->name()) || !is_random(offer->secret()))
    throw Error(Reason::kInvalidJob, "shared_memory needs a name and a secret of 32 hexadecimal digits in lower case");
  memory_ = accept_offer(offer->name(), offer->secret());
}

std::optional<uint64_t> SharedRing::find_room(uint64_t bytes) {
  for (const uint64_t count = outputs_taken(memory_).load(); taken_ < count && !blocks_.empty(); ++taken_)
    blocks_.pop_front();
  if (blocks_.empty()) return 0;
  const uint64_t oldest = blocks_.front().start;
  const uint64_t next = blocks_.back().end;
  if (next <= oldest) return next + bytes <= oldest ? std::optional(next) : std::nullopt;
  if (next + bytes <= lease_.bytes()) return next;
  return bytes <= oldest ? std::optional<uint64_t>(0) : std::nullopt;
}

void SharedRing::share(v1::Frame& frame) {
  if (!memory_) return;
  uint64_t bytes = 0;
  for (const v1::OutputData& output : frame.outputs()) bytes += gains(output) ? output.size() : 0;
  const uint64_t wanted = std::min(kFramesOfRoom * bytes, kSharedBytes - kSharedHeaderBytes);
  if (wanted > lease_.bytes() && !lease_.add_if_spare(wanted - lease_.bytes())) return;

  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  for (v1::OutputData& output : *frame.mutable_outputs()) {
    if (!gains(output)) continue;
    std::optional<uint64_t> start;
    while (!(start = find_room(output.size()))) {
      if (std::chrono::steady_clock::now() > deadline) return;
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    blocks_.push_back({*start, *start + output.size()});
    output.set_shared_at(kSharedHeaderBytes + *start);
    const std::string data = std::exchange(*output.mutable_data(), {});
    char* const place = memory_.get() + output.shared_at();
    const uint64_t shares = std::max<uint64_t>(data.size() / kBytesAThread, 1);
    parallel_for(shares, [&](std::size_t i) {
      const uint64_t first = data.size() * i / shares;
      std::memcpy(place + first, &data[first], (data.size() * (i + 1) / shares) - first);
    });
  }
}

}  // namespace offstage::server
