// Memory through which a server hands pixels to a client on its machine, as SharedMemory in service.proto describes.
// The system frees it with its last user, however they end.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace offstage {

inline constexpr uint64_t kSharedBytes = uint64_t{128} << 20;
inline constexpr uint64_t kSharedHeaderBytes = 4096;

using SharedBytes = std::shared_ptr<char>;

inline std::atomic_ref<uint64_t> outputs_taken(const SharedBytes& memory) {
  return std::atomic_ref(*reinterpret_cast<uint64_t*>(memory.get()));
}

// The client's end, from before its call starts. Where the system refuses, the server's end finds nothing.
class MemoryOffer {
 public:
  MemoryOffer(const std::string& name, std::string secret);
  ~MemoryOffer();
  MemoryOffer(const MemoryOffer&) = delete;
  MemoryOffer& operator=(const MemoryOffer&) = delete;

  // Once the server has said that it used it. Null if it did not.
  const SharedBytes& memory();

 private:
  std::string secret_;
  intptr_t handle_ = -1;
  SharedBytes memory_;
};

// The server's end. Null if that client is not on this machine.
SharedBytes accept_offer(const std::string& name, const std::string& secret);

}  // namespace offstage
