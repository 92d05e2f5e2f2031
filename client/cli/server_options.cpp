#include "client/cli/server_options.h"

#include <fmt/format.h>
#include <grpc/support/log.h>
#include <grpcpp/version_info.h>

#include <cstdlib>

#include "client/cli/console.h"
#include "client/cli/values.h"
#include "client/lib/address.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

using Text = const std::string&;

bool is_number(Text text) { return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos; }

std::string one_of(Text text, std::string_view choices) { return split(choices, '|')[parse_choice(text, choices)]; }

std::string parse_address(Text text) {
  const std::size_t colon = text.rfind(':');
  const bool has_port = colon != std::string::npos && colon > 0 && is_number(text.substr(colon + 1));
  if (!text.starts_with("unix:") && (!has_port || text.starts_with("http://") || text.starts_with("https://"))) {
    refuse_value(text, "HOST:PORT");
  }
  return text;
}

bool same_file(Text ours, Text theirs) {
  std::error_code ignored;
  return ours == theirs || std::filesystem::equivalent(path_from_utf8(ours), path_from_utf8(theirs), ignored);
}

// An empty name, as an unset variable gives, must not pass for the option's absence.
std::filesystem::path parse_file(Text text) {
  if (text.empty()) refuse_value(text, "a file");
  return path_from_utf8(text);
}

void warn_of_retry(const Error& cause, std::chrono::milliseconds pause) {
  print_warning(fmt::format("{} (retrying in {:.1f} s)", cause.what(), std::chrono::duration<double>(pause).count()));
}

// It would print each failed handshake, whose cause the error gives anyway.
void silence_grpc() {
#if GRPC_CPP_VERSION_MINOR < 65  // Later releases have no such hook.
  if (std::getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});
#endif
}

}  // namespace

client::TlsOptions& ServerOptions::tls() {
  if (!remote_.tls) remote_.tls.emplace();
  return *remote_.tls;
}

OptionGroup ServerOptions::options() {
  const auto remote = [this](Option option) {
    option.take = [this, name = option.names, take = option.take](Text text) {
      remote_option_ = name;
      take(text);
    };
    return option;
  };
  return {"Server",
          {
              {"--server", "HOST:PORT", "A running server, which must match the options below (a private one)",
               [this](Text text) { address_ = parse_address(text); }},
              {"--adapter", "auto|software|hardware|INDEX", fmt::format("offstage info lists them ({})", adapter_),
               [this](Text text) {
                 adapter_ = is_number(text) ? std::to_string(parse_whole(text, 0)) : lower_case(text);
                 if (is_number(text) || adapter_ == "auto" || adapter_ == "software" || adapter_ == "hardware") return;
                 refuse_value(text, "auto, software, hardware or an index");
               }},
              {"--render-passes", "auto|native|lowered", "Whether passes run through BeginRenderPass (auto)",
               [this](Text text) { render_passes_ = one_of(text, "auto|native|lowered"); }},
              {"--shading", "auto|visibility|forward", "Whether to find out what shows before shading it (auto)",
               [this](Text text) { shading_ = one_of(text, "auto|visibility|forward"); }},
              {"--d3d12-library", "FILE", "Another Direct3D 12 runtime", [this](Text text) { d3d12_library_ = text; }},
              {"--checked", "", "Enforce Direct3D 12's rules on every frame", [this](Text) { checked_ = true; }},
              {"--cache-dir", "DIR", "The private server's cache (the user's cache folder)",
               [this](Text text) { cache_dir_ = text; }},
              {"--verbose", "", "Show the private server's log", [this](Text) { verbose_ = true; }},
              remote({"--tls", "", "Reach --server by TLS, as the next four do too", [this](Text) { tls(); }}),
              remote({"--tls-ca", "FILE", "Who signed the server's certificate (those that the system trusts)",
                      [this](Text text) { tls().ca = parse_file(text); }}),
              remote({"--tls-server-name", "NAME", "The name in the server's certificate (the host of --server)",
                      [this](Text text) { tls().server_name = text; }}),
              remote({"--tls-cert", "FILE", "The client's certificate, for mutual TLS",
                      [this](Text text) { tls().certificate = parse_file(text); }}),
              remote({"--tls-key", "FILE", "Its private key", [this](Text text) { tls().key = parse_file(text); }}),
              remote({"--token-file", "FILE", "Holds the server's bearer token",
                      [this](Text text) { remote_.token_file = parse_file(text); }}),
              remote({"--insecure", "", "Let the token go to another machine without TLS",
                      [this](Text) { remote_.insecure = true; }}),
              remote({"--retries", "N", fmt::format("In a row, after failures that may pass ({})", remote_.retries),
                      [this](Text text) { remote_.retries = parse_whole(text, 0); }}),
          }};
}

client::Client ServerOptions::connect_to_address() const {
  if (!cache_dir_.empty()) throw UsageError("--cache-dir is for a private server, and cannot be given with --server");
  if (remote_.tls && remote_.tls->certificate.empty() != remote_.tls->key.empty()) {
    throw UsageError("--tls-cert and --tls-key must be given together");
  }
  if (!remote_.token_file.empty() && !remote_.tls && !remote_.insecure && !client::stays_on_this_machine(address_)) {
    throw UsageError(
        fmt::format("the token would travel in the clear to {}; add --tls, or permit that with --insecure", address_));
  }
  silence_grpc();
  client::ClientOptions options = remote_;
  options.on_retry = warn_of_retry;
  client::Client client(address_, options);
  require_match(client.info());
  return client;
}

client::Client ServerOptions::connect() const {
  if (!is_private()) return connect_to_address();
  if (!remote_option_.empty()) throw UsageError(remote_option_ + " needs --server");
  client::LocalServerOptions local{
      .arguments = {"--adapter=" + adapter_, "--render-passes=" + render_passes_, "--shading=" + shading_}};
  // Each takes 3 MB or more on a software adapter, and a bulk run of varied models meets hundreds.
  local.arguments.emplace_back("--max-pipelines=40");
  if (!d3d12_library_.empty()) local.arguments.push_back("--d3d12-library=" + d3d12_library_);
  if (!cache_dir_.empty()) local.arguments.push_back("--cache-dir=" + cache_dir_);
  if (checked_) local.arguments.emplace_back("--checked");
  if (verbose_) {
    local.log = [](std::string_view line) { print_note(line.substr(0, line.find_last_not_of("\r\n") + 1)); };
  } else {
    local.arguments.emplace_back("--quiet");
  }
  return client::Client::local(local);
}

void ServerOptions::require_match(const v1::ServerInfo& info) const {
  const auto require = [&](bool matches, const std::string& option, const std::string& fact) {
    if (matches) return;
    throw Error(Reason::kUnsupportedByAdapter,
                fmt::format("{} does not match the server at {}, which {}", option, address_, fact));
  };
  const v1::Adapter& adapter = info.adapter();
  require(adapter_ == "auto" || adapter_ == (adapter.software() ? "software" : "hardware") ||
              adapter_ == std::to_string(adapter.index()),
          "--adapter " + adapter_, fmt::format("uses adapter {}: {}", adapter.index(), describe(adapter)));
  const std::string passes = info.native_render_passes() ? "native" : "lowered";
  require(render_passes_ == "auto" || render_passes_ == passes, "--render-passes " + render_passes_,
          fmt::format("runs {} passes", passes));
  require(shading_ == "auto" || shading_ == info.shading(), "--shading " + shading_, "has --shading " + info.shading());
  require(d3d12_library_.empty() || same_file(d3d12_library_, info.d3d12_library()),
          "--d3d12-library " + d3d12_library_,
          "uses " + (info.d3d12_library().empty() ? info.runtime() : info.d3d12_library()));
  require(!checked_ || info.checked(), "--checked", "is not in checked mode");
}

bool ends_server(const Error& error) { return error.reason() == Reason::kUnavailable; }

std::string describe(const v1::Adapter& adapter) {
  return fmt::format("{}, a {} adapter", adapter.name(), adapter.software() ? "software" : "hardware");
}

}  // namespace offstage::cli
