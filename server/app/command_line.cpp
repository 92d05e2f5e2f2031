#include "server/app/command_line.h"

#include <CLI/CLI.hpp>

#include "common/error.h"
#include "common/files.h"
#include "server/app/access_options.h"
#include "server/app/load_options.h"
#include "server/app/process.h"

namespace offstage::server {
namespace {

constexpr int kUsageStatus = 2;

bool all_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

void read_limits(LimitSettings& out, const std::vector<std::string>& assignments) try {
  for (const std::string& assignment : assignments) set_limit(out, assignment);
} catch (const Error& error) {
  throw CLI::ValidationError("--limit", error.what());
}

std::string check_adapter(const std::string& text) {
  if (text == "auto" || text == "software" || text == "hardware" || all_of(text, "0123456789")) return {};
  return "\"" + text + "\" is not auto, software, hardware or an index";
}

}  // namespace

std::variant<CommandLine, int> parse_command_line(int argc, char** argv) {
  CommandLine out;
  gpu::DeviceOptions& device = out.options.renderer.device;
  std::string log_format = "text";
  std::string passes = "auto";
  std::string library;
  std::string cache_folder = to_utf8(default_cache_folder());
  std::string shading = "auto";
  bool no_disk_cache = false;
  std::vector<std::string> limits;

  CLI::App app("Renders 3D models to pictures with Direct3D 12, over gRPC.", "offstage-server");
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", "offstage-server " OFFSTAGE_VERSION);
  add_access_options(app, out.access);
  app.add_option("--adapter", device.adapter, "Hardware never falls back to software")
      ->type_name("auto|software|hardware|INDEX")
      ->check(check_adapter);
  app.add_option("--render-passes", passes, "BeginRenderPass, or clears and resolves in its place")
      ->type_name("")
      ->check(CLI::IsMember({"auto", "native", "lowered"}));
  app.add_option("--shading", shading, "Once it is known which triangles show, or as they are drawn")
      ->type_name("")
      ->check(CLI::IsMember({"auto", "visibility", "forward"}));
  app.add_option("--d3d12-library", library, "Another runtime that exports D3D12CreateDevice")->type_name("FILE");
  app.add_flag("--checked", device.checked, "Enforce Direct3D 12's rules, and poison discarded attachments");
  app.add_option("--cache-dir", cache_folder, "Where compiled shaders and prefiltered environments are kept")
      ->type_name("DIR");
  app.add_flag("--no-disk-cache", no_disk_cache, "Keep nothing on disk");
  app.add_option("--limit", limits, "One that \"offstage info\" lists, such as upload_bytes=2GiB; repeatable")
      ->type_name("NAME=VALUE")
      ->default_str("");
  app.add_flag("--exit-with-stdin", out.exit_with_stdin, "Be a private server: exit when standard input closes");
  add_load_options(app, out.options);
  app.add_option("--log-format", log_format, "Each line is name=value pairs, or an object")
      ->type_name("")
      ->check(CLI::IsMember({"text", "json"}));
  app.add_flag("--quiet", out.quiet, "Log only warnings and errors");
  try {
    app.parse(argc, argv);
    read_limits(out.options.limits, limits);
    check_exposure(out.access);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  }

  fit_to_memory(app, out.options);
  if (out.exit_with_stdin) use_private_defaults(app, out.options.load);
  if (out.exit_with_stdin && app.count("--keepalive") == 0) out.access.keepalive = {};
  if (log_format == "json") out.log_format = LogFormat::kJson;
  if (passes == "native") device.render_passes = gpu::RenderPasses::kNative;
  if (passes == "lowered") device.render_passes = gpu::RenderPasses::kLowered;
  if (shading == "visibility") device.shading = gpu::Shading::kVisibility;
  if (shading == "forward") device.shading = gpu::Shading::kForward;
  device.d3d12_library = path_from_utf8(library);
  if (!no_disk_cache) out.options.cache_folder = path_from_utf8(cache_folder);
  return out;
}

}  // namespace offstage::server
