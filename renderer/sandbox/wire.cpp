#include "renderer/sandbox/wire.h"

namespace offstage::sandbox {

void Writer::write(std::string_view bytes) {
  constexpr std::size_t kBufferBytes = std::size_t{64} << 10;
  if (buffer_.size() + bytes.size() > kBufferBytes) flush();
  if (bytes.size() > kBufferBytes) return send(bytes);
  buffer_ += bytes;
}

void Writer::flush() {
  send(buffer_);
  buffer_.clear();
}

void Writer::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t sent = channel_.write_some(bytes);
    if (sent == 0) throw ChannelClosed();
    bytes.remove_prefix(sent);
  }
}

std::size_t Reader::take_count(std::size_t element_bytes) {
  const auto count = get<uint64_t>();
  if (count > budget_ / element_bytes) throw Malformed("it is no larger than the decoder's memory");
  budget_ -= count * element_bytes;
  return count;
}

void Reader::read(std::span<char> bytes) {
  while (!bytes.empty()) {
    std::size_t size = std::min(unread_.size(), bytes.size());
    if (size > 0) {
      std::copy_n(unread_.data(), size, bytes.data());
      unread_ = unread_.subspan(size);
    } else if (bytes.size() >= buffer_.size()) {
      size = channel_.read_some(bytes);
      if (size == 0) throw ChannelClosed();
    } else {
      unread_ = std::span(buffer_).first(channel_.read_some(buffer_));
      if (unread_.empty()) throw ChannelClosed();
    }
    bytes = bytes.subspan(size);
  }
}

}  // namespace offstage::sandbox
