#include "client/cli/server_options.h"

#include <fmt/core.h>

#include <cstdio>

#include "client/cli/values.h"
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

}  // namespace

OptionGroup ServerOptions::options() {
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
              {"--d3d12-library", "FILE", "Another Direct3D 12 runtime", [this](Text text) { d3d12_library_ = text; }},
              {"--checked", "", "Enforce Direct3D 12's rules on every frame", [this](Text) { checked_ = true; }},
              {"--cache-dir", "DIR", "The private server's cache (the user's cache folder)",
               [this](Text text) { cache_dir_ = text; }},
              {"--verbose", "", "Show the private server's log", [this](Text) { verbose_ = true; }},
          }};
}

client::Client ServerOptions::connect() const {
  if (!is_private()) {
    if (!cache_dir_.empty()) throw UsageError("--cache-dir is for a private server, and cannot be given with --server");
    client::Client client(address_);
    require_match(client.info());
    return client;
  }
  client::LocalServerOptions local{.arguments = {"--adapter=" + adapter_, "--render-passes=" + render_passes_}};
  if (!d3d12_library_.empty()) local.arguments.push_back("--d3d12-library=" + d3d12_library_);
  if (!cache_dir_.empty()) local.arguments.push_back("--cache-dir=" + cache_dir_);
  if (checked_) local.arguments.emplace_back("--checked");
  if (verbose_) {
    local.log = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); };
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
  require(d3d12_library_.empty() || same_file(d3d12_library_, info.d3d12_library()),
          "--d3d12-library " + d3d12_library_,
          "uses " + (info.d3d12_library().empty() ? info.runtime() : info.d3d12_library()));
  require(!checked_ || info.checked(), "--checked", "is not in checked mode");
}

bool ends_server(const Error& error) {
  return error.reason() == Reason::kUnavailable || error.reason() == Reason::kDeviceLost;
}

std::string describe(const v1::Adapter& adapter) {
  return fmt::format("{}, a {} adapter", adapter.name(), adapter.software() ? "software" : "hardware");
}

}  // namespace offstage::cli
