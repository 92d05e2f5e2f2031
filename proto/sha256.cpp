#include "proto/sha256.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

#include "common/error.h"

namespace offstage {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data()) == nullptr) {
    throw Error(Reason::kInternal, "OpenSSL could not compute a SHA-256 hash");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace offstage
