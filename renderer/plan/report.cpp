#include "renderer/plan/report.h"

#include <array>

#include "renderer/plan/plan.h"

namespace offstage::plan {
namespace {

constexpr std::array kBeginNames{"CLEAR", "DISCARD", "PRESERVE", "NO_ACCESS"};
constexpr std::array kEndNames{"DISCARD", "PRESERVE", "RESOLVE", "NO_ACCESS"};

}  // namespace

Report describe(const Plan& plan, const std::vector<Resource>& resources, const std::vector<Pass>& passes) {
  Report report;
  for (const Batch& batch : plan.batches) {
    for (const Step& step : batch.steps) {
      PassReport entry{.queue = batch.queue == Queue::kDirect ? "direct" : "compute"};
      for (const std::size_t index : step.passes) entry.name += (entry.name.empty() ? "" : "+") + passes[index].name;

      const auto add = [&](const Access& access, const std::string& name, uint64_t bytes) {
        entry.attachments.push_back({.name = name,
                                     .begin = kBeginNames[static_cast<std::size_t>(access.begin)],
                                     .end = kEndNames[static_cast<std::size_t>(access.end)],
                                     .preserve_source = access.preserve_source});
        const uint64_t resolved = access.end == End::kResolve ? resources[access.resolve_to].bytes : 0;
        if (access.begin == Begin::kPreserve) report.loaded_bytes += bytes;
        if (access.end == End::kPreserve || access.preserve_source) report.stored_bytes += bytes;
        report.stored_bytes += resolved;
        report.preserve_all_bytes += 2 * bytes * step.passes.size() + resolved;
      };
      for (const Access& color : step.colors) add(color, resources[color.id].name, resources[color.id].bytes);
      if (step.depth && step.stencil) {
        const Resource& depth = resources[step.depth->id];
        add(*step.depth, depth.name, depth.bytes);
        add(*step.stencil, depth.name + " stencil", depth.stencil_bytes);
      }
      report.passes.push_back(std::move(entry));
    }
  }
  return report;
}

}  // namespace offstage::plan
