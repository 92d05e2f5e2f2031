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
      std::size_t stretches = 0;  // A pass that was split and merged again counts once.
      for (std::size_t i = 0; i < step.passes.size(); ++i) {
        const std::string& name = passes[step.passes[i]].name;
        if (i > 0 && !name.empty() && name == passes[step.passes[i - 1]].name) continue;
        entry.name += (entry.name.empty() ? "" : "+") + name;
        ++stretches;
      }

      const auto add = [&](const Access& access, const std::string& name, uint64_t bytes) {
        entry.attachments.push_back({.name = name,
                                     .begin = kBeginNames[static_cast<std::size_t>(access.begin)],
                                     .end = kEndNames[static_cast<std::size_t>(access.end)],
                                     .preserve_source = access.preserve_source});
        const uint64_t resolved = access.end == End::kResolve ? resources[access.resolve_to].bytes : 0;
        if (access.begin == Begin::kPreserve) report.loaded_bytes += bytes;
        if (access.end == End::kPreserve || access.preserve_source) report.stored_bytes += bytes;
        report.stored_bytes += resolved;
        report.preserve_all_bytes += 2 * bytes * stretches + resolved;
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
