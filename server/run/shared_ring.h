// Hands raw pixels to a client on this machine through the memory that they share. One thread uses it.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "offstage/v1/service.pb.h"
#include "proto/shared_memory.h"
#include "server/load/admission.h"

namespace offstage::server {

class SharedRing {
 public:
  // Throws kInvalidJob for an offer that is not of the right form. With none, or one from afar, it shares nothing.
  SharedRing(const v1::SharedMemory* offer, const Ticket& ticket);

  // Moves there the outputs that gain by it, and for which there is soon room. For a client that is slower than that,
  // the call's own flow control and timeouts take over.
  void share(v1::Frame& frame);

 private:
  struct Block {
    uint64_t start = 0;
    uint64_t end = 0;
  };

  std::optional<uint64_t> find_room(uint64_t bytes);

  SharedBytes memory_;
  Lease lease_;               // For as much as it goes round in.
  std::deque<Block> blocks_;  // That the client has yet to take.
  uint64_t taken_ = 0;
};

}  // namespace offstage::server
