// Which server a command uses.
#pragma once

#include <string>

#include "client/cli/command.h"
#include "client/lib/client.h"

namespace offstage::cli {

// The options that it hands out refer to it, so it must outlive them and stay in place.
class ServerOptions {
 public:
  explicit ServerOptions(std::string default_adapter = "auto") : adapter_(std::move(default_adapter)) {}

  OptionGroup options();

  // Starts a private server with these options; or, with --server, checks that the server there matches them.
  client::Client connect() const;

  bool is_private() const { return address_.empty(); }

 private:
  client::TlsOptions& tls();
  client::Client connect_to_address() const;
  void require_match(const v1::ServerInfo& info) const;

  std::string address_;
  client::ClientOptions remote_;
  std::string remote_option_;  // The last given of those that need --server.
  std::string adapter_;
  std::string render_passes_ = "auto";
  std::string shading_ = "auto";
  std::string d3d12_library_;
  std::string cache_dir_;
  bool checked_ = false;
  bool verbose_ = false;
};

// Whether the server can render no other job after this.
bool ends_server(const Error& error);

// Such as: llvmpipe (LLVM 15.0.6, 256 bits), a software adapter
std::string describe(const v1::Adapter& adapter);

}  // namespace offstage::cli
