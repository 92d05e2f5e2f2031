#include "server/app/load_options.h"

#include <charconv>

#include "server/app/process.h"

namespace offstage::server {
namespace {

using std::chrono::seconds;

constexpr uint32_t kMaxSeconds = 365 * 24 * 3600;
constexpr uint32_t kMaxCount = 1'000'000;
constexpr uint32_t kMaxImports = 4096;  // Each has a thread.
constexpr uint64_t kOnceUsedBytes = uint64_t{64} << 20;

void inject(Options& options, const std::string& text) {
  if (text == "no-rebuild") {
    options.host.fail_rebuilds = true;
    return;
  }
  const std::map<std::string, frame::Fault> kinds{{"device-lost", frame::Fault::kDeviceLost},
                                                  {"hang", frame::Fault::kHang},
                                                  {"memory-pressure", frame::Fault::kMemoryPressure},
                                                  {"out-of-memory", frame::Fault::kOutOfMemory}};
  const std::size_t colon = text.find(':');
  const auto kind = kinds.find(text.substr(0, colon));
  const char* end = text.data() + text.size();
  uint32_t width = 0;
  if (kind == kinds.end() || std::from_chars(text.data() + (colon + 1), end, width).ptr != end || width == 0) {
    throw CLI::ValidationError("--inject-fault", "\"" + text +
                                                     "\" is neither no-rebuild nor KIND:WIDTH, where KIND is "
                                                     "device-lost, hang, memory-pressure or out-of-memory");
  }
  options.renderer.faults[width] = kind->second;
}

}  // namespace

void add_load_options(CLI::App& app, Options& options) {
  // The last of each counts: a client that starts a private server gives some, and then its user's.
  const auto count = [&](const char* name, uint32_t& value, const char* help, uint32_t most = kMaxCount) {
    app.add_option(name, value, help)->type_name("N")->check(CLI::Range(1U, most).description(""))->take_last();
  };
  const auto size = [&](const char* name, uint64_t& bytes, const char* help) {
    const auto set = [&bytes](uint32_t mib) { bytes = uint64_t{mib} << 20; };
    return app.add_option_function<uint32_t>(name, set, help)
        ->type_name("MIB")
        ->default_str(std::to_string(bytes >> 20))
        ->take_last();
  };
  const auto duration = [&](const char* name, auto& value, const char* help) {
    app.add_option_function<uint32_t>(
           name, [&value](uint32_t given) { value = seconds(given); }, help)
        ->type_name("SECONDS")
        ->default_str(std::to_string(std::chrono::duration_cast<seconds>(value).count()))
        ->check(CLI::Range(0U, kMaxSeconds).description(""))
        ->take_last();
  };

  LoadOptions& load = options.load;
  gpu::DeviceOptions& device = options.renderer.device;
  size("--memory-limit", options.memory_bytes, "Main memory for the server, if less than the system allows")
      ->default_str("");
  size("--cache-size", options.cache.memory,
       "Memory for assets that no call is using; by default at most an eighth of all");
  size("--gpu-cache-size", options.renderer.residency.budget, "GPU memory for assets between frames; likewise");
  size("--disk-cache-size", options.cache.disk, "Disk space for shaders and environments");
  count("--max-pipelines", device.max_pipelines, "Compiled pipeline states that are kept");
  count("--max-jobs", load.max_jobs, "Jobs and previews at once; more get QUEUE_FULL");
  count("--max-imports", load.max_imports, "Models and environments that are decoded at once", kMaxImports);
  size("--job-memory", load.job_bytes,
       "Memory for the uploads, assets, poses and frames of running jobs; by default at most half");
  duration("--stall-timeout", load.stall, "For a client to send or read; 0 is for ever");
  duration("--idle-timeout", load.idle, "For a client's next view; 0 is for ever");
  duration("--drain-timeout", load.drain, "For running jobs, once the server is asked to stop");
  duration("--gpu-timeout", device.patience, "For the GPU to make progress; 0 is 120 on hardware and 3600 on software");
  const auto inject_all = [&options](const std::vector<std::string>& faults) {
    for (const std::string& fault : faults) inject(options, fault);
  };
  app.add_option_function<std::vector<std::string>>("--inject-fault", inject_all,
                                                    "Make frames of one width fail, as a rehearsal")
      ->type_name("KIND:WIDTH");
  options.host.on_give_up = request_stop;
}

void fit_to_memory(const CLI::App& app, Options& options) {
  const uint64_t allowed = std::min(measure_memory().allowed, options.memory_bytes);
  const auto fit_cache = [&](const char* name, uint64_t& budget, uint64_t& once_used) {
    if (app.count(name) > 0) return;
    budget = std::min(budget, allowed / 8);
    once_used = kOnceUsedBytes;
  };
  fit_cache("--cache-size", options.cache.memory, options.cache.once_used);
  fit_cache("--gpu-cache-size", options.renderer.residency.budget, options.renderer.residency.once_used_budget);
  if (app.count("--max-pipelines") == 0) {
    constexpr uint64_t kPipelineBytes = 4 << 20;  // On a software adapter, with its compiled code.
    uint32_t& pipelines = options.renderer.device.max_pipelines;
    pipelines = static_cast<uint32_t>(std::clamp<uint64_t>(allowed / 8 / kPipelineBytes, 1, pipelines));
  }
  if (app.count("--job-memory") == 0) options.load.job_bytes = std::min(options.load.job_bytes, allowed / 2);
}

void use_private_defaults(const CLI::App& app, LoadOptions& load) {
  if (app.count("--max-jobs") == 0) load.max_jobs = kMaxCount;
  if (app.count("--job-memory") == 0) load.job_bytes = uint64_t{UINT32_MAX} << 20;
  if (app.count("--stall-timeout") == 0) load.stall = {};
  if (app.count("--idle-timeout") == 0) load.idle = {};
  if (app.count("--drain-timeout") == 0) load.drain = {};
}

}  // namespace offstage::server
