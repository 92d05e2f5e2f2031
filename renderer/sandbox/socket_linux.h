// What the server and a decoder's parent say to each other on Linux.
//
// Loading the decoding libraries takes far longer than decoding a small model. So the server keeps a few decoder
// programs running as parents, each of which reads no upload itself and forks one child at a time:
//
//   server to parent   Start, with one end of a new socket: the child's channel
//   server to parent   one byte, when it has finished with the child, which the parent then kills
//   parent to server   the child's wait status, if that byte was 1
//
// A parent exits, and its child with it, when the server's end closes.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

namespace offstage::sandbox {

// In a parent, the socket to the server; in a child, its channel.
inline constexpr int kChannel = 3;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_;
};

// For sendmsg() and recvmsg().
struct Start {
  uint64_t memory_bytes = 0;
  iovec data{&memory_bytes, sizeof memory_bytes};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};

  Start() = default;
  Start(const Start&) = delete;

  void set_channel(int channel) {
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof channel);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &channel, sizeof channel);
  }

  int channel() const {
    int channel = -1;
    if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) std::memcpy(&channel, CMSG_DATA(header), sizeof channel);
    return channel;
  }
};

}  // namespace offstage::sandbox
