// Tokens, certificates and keys from files, checked so that a mistake is named here and not by a failed handshake.
// Each function throws kFileAccess.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace offstage {

// Without a byte-order mark or the white space around it. `source` is for the error.
std::string clean_token(std::string_view text, std::string_view source);
std::string read_token(const std::filesystem::path& file);

// 256 bits from the system's generator, in hexadecimal.
std::string random_token();

// One or more, as PEM.
std::string read_certificates(const std::filesystem::path& file);

struct KeyPair {
  std::string certificates;
  std::string key;
};

// The key belongs to the first certificate. One file may hold both.
KeyPair read_key_pair(const std::filesystem::path& certificates, const std::filesystem::path& key);

}  // namespace offstage
