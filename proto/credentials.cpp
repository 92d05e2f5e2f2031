#include "proto/credentials.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>
#include <memory>

#include "common/error.h"
#include "common/files.h"

namespace offstage {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kSpace = " \t\r\n";
constexpr std::size_t kMaxTokenBytes = 4096;  // gRPC takes 8 KiB of headers.

template <typename Type, auto Free>
using Owned = std::unique_ptr<Type, std::integral_constant<decltype(Free), Free>>;

std::string in_quotes(const fs::path& file) { return fmt::format("\"{}\"", to_utf8(file)); }

[[noreturn]] void refuse(std::string_view source, std::string_view problem) {
  ERR_clear_error();  // Or gRPC would find these on this thread, and take them for its own.
  throw Error(Reason::kFileAccess, fmt::format("{} {}", source, problem));
}

Owned<BIO, BIO_free> reader_of(const std::string& text) {
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// OpenSSL's default would ask on the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

Owned<X509, X509_free> first_certificate(const std::string& text, const fs::path& file) {
  Owned<X509, X509_free> certificate(PEM_read_bio_X509(reader_of(text).get(), nullptr, no_password, nullptr));
  if (!certificate) refuse(in_quotes(file), "holds no certificate in PEM form");
  return certificate;
}

}  // namespace

std::string clean_token(std::string_view text, std::string_view source) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  if (text.empty()) refuse(source, "is empty, but should hold a token");
  text.remove_prefix(text.find_first_not_of(kSpace));
  if (!std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter <= '~'; })) {
    refuse(source, "should hold one token: a single line of ASCII with no spaces, and not saved as UTF-16");
  }
  if (text.size() > kMaxTokenBytes) {
    refuse(source, fmt::format("holds a token of {} bytes, and the limit is {}", text.size(), kMaxTokenBytes));
  }
  return std::string(text);
}

std::string read_token(const fs::path& file) { return clean_token(read_file(file), in_quotes(file)); }

std::string random_token() {
  std::array<unsigned char, 32> bytes{};
  if (RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) != 1)
    throw Error(Reason::kInternal, "there are no random numbers");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string read_certificates(const fs::path& file) {
  std::string text = read_file(file);
  first_certificate(text, file);
  return text;
}

KeyPair read_key_pair(const fs::path& certificates, const fs::path& key) {
  KeyPair pair{read_file(certificates), read_file(key)};
  const auto certificate = first_certificate(pair.certificates, certificates);
  const Owned<EVP_PKEY, EVP_PKEY_free> parsed(
      PEM_read_bio_PrivateKey(reader_of(pair.key).get(), nullptr, no_password, nullptr));
  if (!parsed) refuse(in_quotes(key), "holds no private key in PEM form, or one that needs a password");
  if (X509_check_private_key(certificate.get(), parsed.get()) != 1) {
    refuse(in_quotes(key), "is not the key of the first certificate in " + in_quotes(certificates));
  }
  ERR_clear_error();
  return pair;
}

}  // namespace offstage
