// Where the server listens, and whom it lets in.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace grpc {
class ServerBuilder;
class ServerCredentials;
}  // namespace grpc

namespace offstage::server {

struct Address {
  std::string host;
  uint16_t port = 0;

  std::string text() const { return host + ":" + std::to_string(port); }
};

// A path is empty when it is not given.
struct Access {
  Address listen{"127.0.0.1", 50051};
  std::optional<Address> http;
  std::optional<Address> health;
  std::optional<Address> metrics;
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::filesystem::path client_ca;
  std::filesystem::path token_file;
  bool print_token = false;  // For the parent that reads our output. With no token file, one is made up.
  bool insecure = false;
  std::chrono::seconds keepalive{60};  // 0 is never.

  bool authenticates() const { return !token_file.empty() || print_token || !client_ca.empty(); }
};

// Empty if calls need none.
std::string token_for(const Access& access);

// Throws if a file is unfit. From then on, new connections follow changes to the files.
std::shared_ptr<grpc::ServerCredentials> credentials_for(const Access& access);

// Pings silent clients, and lets clients ping.
void keep_alive(grpc::ServerBuilder& builder, std::chrono::seconds interval);

}  // namespace offstage::server
