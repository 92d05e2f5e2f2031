// A buffer on the GPU that follows data in main memory, and is sent only what differs from the last time.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "renderer/gpu/device/command_list.h"

namespace offstage::gpu {

class Mirror {
 public:
  // Bytes that never change while their owner lives, and so need no comparing.
  struct Fixed {
    uint64_t offset = 0;
    std::span<const std::byte> bytes;
    std::weak_ptr<const void> owner;
  };

  // What update() takes.
  struct Content {
    std::span<const std::byte> front;
    std::span<const Fixed> fixed;
  };

  explicit Mirror(Device& device) : device_(device), list_(device, device.direct_queue()) {}

  // The buffer then starts with `front`, and `fixed` follow it in order. Work that is submitted later, to either
  // queue, finds them there. All work that read it before must be over. Returns how many bytes were sent.
  uint64_t update(std::span<const std::byte> front, std::span<const Fixed> fixed);

  const Buffer& buffer() const { return *buffer_; }

 private:
  void fit(uint64_t size);
  std::vector<Fixed> changes(std::span<const std::byte> front, std::span<const Fixed> fixed) const;
  void send(const std::vector<Fixed>& changes);

  Device& device_;
  std::unique_ptr<Buffer> buffer_;
  std::vector<std::byte> front_;  // What it holds.
  std::vector<Fixed> fixed_;
  CommandList list_;
};

}  // namespace offstage::gpu
