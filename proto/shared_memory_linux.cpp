#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <utility>

#include "proto/shared_memory.h"

namespace offstage {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int opened) : number_(opened) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }

 private:
  int number_;
};

int new_socket() { return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0); }

// `call` is bind or connect.
bool reach(int socket, const std::string& name, int (*call)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = ("offstage-frames-" + name).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return call(socket, reinterpret_cast<const sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + 1 + length) == 0;
}

SharedBytes map(int file) {
  void* bytes = mmap(nullptr, kSharedBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (bytes == MAP_FAILED) return nullptr;
  madvise(bytes, kSharedBytes, MADV_DONTFORK);
  return {static_cast<char*>(bytes), [](char* start) { munmap(start, kSharedBytes); }};
}

// Some text, and room for one descriptor.
struct Message {
  explicit Message(std::string content) : text(std::move(content)) {}

  std::string text;
  iovec part{text.data(), text.size()};
  alignas(cmsghdr) std::array<char, CMSG_LEN(sizeof(int))> control{};
  msghdr header{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};

  cmsghdr& rights() { return *reinterpret_cast<cmsghdr*>(control.data()); }
};

}  // namespace

MemoryOffer::MemoryOffer(const std::string& name, std::string secret)
    : secret_(std::move(secret)), handle_(new_socket()) {
  if (reach(static_cast<int>(handle_), name, bind)) listen(static_cast<int>(handle_), 8);
}

MemoryOffer::~MemoryOffer() {
  if (handle_ >= 0) close(static_cast<int>(handle_));
}

const SharedBytes& MemoryOffer::memory() {
  while (!memory_) {
    const Descriptor caller(accept4(static_cast<int>(handle_), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (caller.number() < 0) break;
    Message message(std::string(secret_.size(), '\0'));
    if (recvmsg(caller.number(), &message.header, MSG_CMSG_CLOEXEC) <= 0 || message.rights().cmsg_type != SCM_RIGHTS)
      continue;
    int received = -1;
    std::memcpy(&received, CMSG_DATA(&message.rights()), sizeof received);
    const Descriptor file(received);
    if (message.text == secret_) memory_ = map(file.number());
  }
  return memory_;
}

SharedBytes accept_offer(const std::string& name, const std::string& secret) {
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < kSharedBytes) return nullptr;
  const Descriptor client(new_socket());
  if (!reach(client.number(), name, connect)) return nullptr;
  const Descriptor file(memfd_create("offstage-frames", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  const int number = file.number();
  // Unsealed, the client could shorten it, and crash the server.
  if (ftruncate(number, kSharedBytes) != 0 ||
      fcntl(number, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    return nullptr;
  Message message(secret);
  message.rights().cmsg_len = CMSG_LEN(sizeof number);
  message.rights().cmsg_level = SOL_SOCKET;
  message.rights().cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(&message.rights()), &number, sizeof number);
  return sendmsg(client.number(), &message.header, MSG_NOSIGNAL) == std::ssize(secret) ? map(number) : nullptr;
}

}  // namespace offstage
