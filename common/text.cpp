#include "common/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

namespace offstage {
namespace {

bool is_unsafe(utf8proc_int32_t code) {
  const auto within = [code](int first, int last) { return code >= first && code <= last; };
  return code < ' ' || within(0x7F, 0x9F) || code == 0x61C || within(0x200E, 0x200F) || within(0x2028, 0x202E) ||
         within(0x2066, 0x2069);
}

// Each is JSON's own, so JSON keeps its value.
std::string escape(utf8proc_int32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  return code == '\t' ? "\\t" : fmt::format("\\u{:04x}", code);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(bytes, std::ssize(text), &code);
    const std::string_view letter = text.substr(0, size > 0 ? static_cast<std::size_t>(size) : 1);
    if (size <= 0) {
      shown += fmt::format("\\x{:02x}", bytes[0]);
    } else if (is_unsafe(code)) {
      shown += escape(code);
    } else {
      shown += letter;
    }
    text.remove_prefix(letter.size());
  }
  return shown;
}

}  // namespace offstage
