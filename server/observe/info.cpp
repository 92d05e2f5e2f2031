#include "server/observe/info.h"

#include <array>

#include "common/files.h"
#include "proto/utf8.h"
#include "server/job/limits.h"
#include "server/run/frame_message.h"

namespace offstage::server {
namespace {

void add_limits(v1::Limits& out, const AssetStore& assets) {
  describe_limits(assets.limits, out);
  out.set_files(kMaxFiles);
  out.set_lights(frame::kMaxLights);
  out.set_outputs(kMaxOutputs);
  out.set_name_bytes(kMaxNameBytes);
  out.set_cache_bytes(assets.cache.budget());
}

void add_load_limits(v1::Limits& out, const Options& options, const gpu::DeviceInfo& device) {
  out.set_gpu_cache_bytes(options.renderer.residency.budget);
  out.set_disk_cache_bytes(options.cache_folder.empty() ? 0 : options.cache.disk);
  out.set_pipelines(options.renderer.device.max_pipelines);
  out.set_jobs(options.load.max_jobs);
  out.set_job_bytes(options.load.job_bytes);
  out.set_imports(options.load.max_imports);
  out.set_stall_seconds(static_cast<uint32_t>(options.load.stall.count()));
  out.set_idle_seconds(static_cast<uint32_t>(options.load.idle.count()));
  out.set_gpu_seconds(static_cast<uint32_t>(device.patience.count() / 1000));
}

}  // namespace

v1::Counters describe_counters(Context& context) {
  v1::Counters out;
  const JobCounters& jobs = context.counters();
  out.set_jobs(jobs.jobs);
  out.set_failed_jobs(jobs.failed);
  out.set_frames(jobs.frames);
  out.set_active_jobs(jobs.active);
  out.set_refused_jobs(context.admission().refused());
  out.set_job_bytes(context.admission().bytes());

  const AssetCounters& assets = context.assets().counters;
  out.set_uploads(assets.uploads);
  out.set_uploaded_bytes(assets.uploaded_bytes);
  out.set_model_imports(assets.model_imports);
  out.set_environment_imports(assets.environment_imports);
  out.set_environment_disk_hits(assets.environment_disk_hits);
  out.set_cached_bytes(context.assets().cache.bytes());
  out.set_asset_hits(assets.hits);
  out.set_asset_misses(assets.misses);
  out.set_asset_evictions(context.assets().cache.evictions());
  out.set_waiting_imports(context.assets().cache.waiting());

  const frame::Counters gpu = context.gpu().counters();
  out.set_gpu_uploads(gpu.uploads);
  out.set_gpu_resident_bytes(gpu.resident_bytes);
  out.set_drawn_frames(gpu.frames);
  out.set_waiting_frames(gpu.waiting);
  out.set_pipelines(gpu.pipelines);
  out.set_device_rebuilds(context.gpu().rebuilds());
  return out;
}

v1::ServerInfo describe_server(Context& context) {
  const gpu::DeviceInfo& device = context.gpu().info();
  v1::ServerInfo info;
  info.set_version(OFFSTAGE_VERSION);
  info.set_job_version(kJobVersion);
  *info.mutable_adapter() = describe_adapter(device, device.adapter_index);
  for (uint32_t i = 0; i < device.adapters.size(); ++i) *info.add_adapters() = describe_adapter(device, i);
  info.set_runtime(valid_utf8(device.runtime));
  info.set_d3d12_library(valid_utf8(to_utf8(context.options().renderer.device.d3d12_library)));
  info.set_native_render_passes(device.native_render_passes);
  constexpr std::array kShadings{"auto", "forward", "visibility"};  // In the order of gpu::Shading.
  info.set_shading(kShadings[static_cast<std::size_t>(device.shading)]);
  info.set_checked(device.checked);
  for (const uint32_t count : device.sample_counts) info.add_sample_counts(count);
  for (const std::string_view extension : import::supported_extensions()) info.add_extensions(std::string(extension));
  for (const std::string& notice : device.notices) info.add_notices(valid_utf8(notice));
  add_limits(*info.mutable_limits(), context.assets());
  add_load_limits(*info.mutable_limits(), context.options(), device);
  info.mutable_limits()->set_memory_bytes(context.memory().allowed);
  *info.mutable_counters() = describe_counters(context);
  return info;
}

}  // namespace offstage::server
