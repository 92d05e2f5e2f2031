#include "client/lib/address.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>

namespace offstage::client {
namespace {

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

// What is not a plain number up to 255 would make the host a name, such as "127.0.0.1.example.com".
bool take_octet(std::string_view& text) {
  uint8_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return take(text, std::to_string(value));
}

bool take_loopback(std::string_view& text) {
  if (take(text, "localhost") || take(text, "[::1]")) return true;
  if (!take(text, "127")) return false;
  for (int i = 0; i < 3; ++i) {
    if (!take(text, ".") || !take_octet(text)) return false;
  }
  return true;
}

}  // namespace

bool stays_on_this_machine(std::string_view address) {
  if (address.starts_with("unix:") || address.starts_with("unix-abstract:")) return true;
  for (const std::string_view scheme : {"dns:///", "dns:", "ipv4:", "ipv6:"}) {
    if (take(address, scheme)) break;
  }
  if (!take_loopback(address)) return false;
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  return address.empty() || (take(address, ":") && !address.empty() && std::ranges::all_of(address, is_digit));
}

}  // namespace offstage::client
