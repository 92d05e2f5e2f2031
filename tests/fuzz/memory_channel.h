// A channel whose reader gets what was written to it.
#pragma once

#include <string>

#include "renderer/sandbox/wire.h"

namespace offstage::test {

struct MemoryChannel : sandbox::Channel {
  std::string bytes;
  std::size_t position = 0;

  std::size_t read_some(std::span<char> out) override {
    const std::size_t size = bytes.copy(out.data(), out.size(), position);
    position += size;
    return size;
  }

  std::size_t write_some(std::string_view more) override {
    bytes += more;
    return more.size();
  }
};

}  // namespace offstage::test
