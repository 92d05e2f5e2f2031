#include "server/run/gpu_access.h"

#include <fmt/format.h>

namespace offstage::server {
namespace {

void check_look(const v1::Look& look, const Field& at, const gpu::DeviceInfo& device) {
  if (!look.has_msaa()) return;
  if (const auto problem = frame::sample_count_problem(look.msaa(), device)) {
    (at / "look.msaa").fail(*problem, Reason::kUnsupportedByAdapter);
  }
}

}  // namespace

void check_samples(const v1::View& view, const Field& at, const gpu::DeviceInfo& device) {
  check_look(view.look(), at, device);
}

void check_samples(const v1::RenderJob& job, const gpu::DeviceInfo& device) {
  const Field root;
  check_look(job.look(), root, device);
  for (int i = 0; i < job.views_size(); ++i) check_samples(job.views(i), root.item("views", i), device);
}

frame::Caller GpuAccess::caller(std::weak_ptr<const void> job, std::vector<std::string> view_keys,
                                uint32_t view_index) const {
  if (const auto left = quarantine.left(view_keys.front())) {
    throw Error(Reason::kDeviceHung,
                fmt::format("view {} of this job hung the GPU before, so it is not tried again for {} s", view_index,
                            left->count()));
  }
  // Shared, since each submission copies the function.
  const auto keys = std::make_shared<const std::vector<std::string>>(std::move(view_keys));
  return {.client = client,
          .cancelled = cancelled,
          .on_hang = [&hung = quarantine, keys](std::size_t index) { hung.add(keys->at(index)); },
          .job = std::move(job)};
}

}  // namespace offstage::server
