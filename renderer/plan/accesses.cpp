#include "renderer/plan/accesses.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "common/error.h"

namespace offstage::plan {
namespace {

// Contents come and go by plane: a resource, and whether its stencil is meant.
using Plane = std::pair<ResourceId, bool>;
using Planes = std::set<Plane>;

std::vector<std::pair<Plane, Load>> attached_planes(const Pass& pass) {
  std::vector<std::pair<Plane, Load>> planes;
  planes.reserve(pass.colors.size() + 2);
  for (const Attachment& color : pass.colors) planes.push_back({{color.id, false}, color.load});
  if (pass.depth && pass.depth->depth) planes.push_back({{pass.depth->id, false}, pass.depth->load});
  if (pass.depth && pass.depth->stencil) planes.push_back({{pass.depth->id, true}, pass.depth->load});
  return planes;
}

std::vector<ResourceId> inputs(const Pass& pass) {
  std::vector<ResourceId> ids = pass.reads;
  ids.insert(ids.end(), pass.sized_by.begin(), pass.sized_by.end());
  ids.insert(ids.end(), pass.reads_back.begin(), pass.reads_back.end());
  return ids;
}

struct LivePass {
  std::size_t index = 0;
  std::size_t part = 0;
  Planes wanted_after;
  std::map<ResourceId, ResourceId> resolves;  // From source to destination.
};

// Walks backwards from the results, keeping the passes that write something wanted.
std::vector<LivePass> live_passes(const std::vector<Resource>& resources, const std::vector<Pass>& passes) {
  Planes wanted;
  std::map<ResourceId, ResourceId> resolved_form;
  for (ResourceId id = 0; id < resources.size(); ++id) {
    if (resources[id].exported) wanted.insert({id, false});
    if (const auto source = resources[id].resolves_from) resolved_form[*source] = id;
  }

  std::vector<LivePass> live;
  std::set<ResourceId> reads_as_sequel;  // Of the next pass that runs.
  for (std::size_t index = passes.size(); index-- > 0;) {
    const Pass& pass = passes[index];
    const auto planes = attached_planes(pass);
    LivePass entry{.index = index, .wanted_after = wanted};
    bool needed = !pass.reads_back.empty();
    for (const ResourceId id : pass.writes) {
      needed |= wanted.contains({id, false});
      if (!pass.continues) wanted.erase({id, false});
    }
    for (const auto& [plane, load] : planes) {
      needed |= wanted.contains(plane);
      const auto twin = resolved_form.find(plane.first);
      // A later stretch of a split pass reads what the first did.
      const bool shares_it = twin != resolved_form.end() && reads_as_sequel.contains(twin->second);
      if (twin != resolved_form.end() && !shares_it && wanted.erase({twin->second, false}) > 0) {
        entry.resolves.insert(*twin);
        needed = true;
      }
    }
    if (!needed) continue;
    for (const auto& [plane, load] : planes) {
      if (load == Load::kKeep) {
        wanted.insert(plane);
      } else {
        wanted.erase(plane);
      }
    }
    for (const ResourceId id : inputs(pass)) wanted.insert({id, false});
    reads_as_sequel.clear();
    if (pass.continues) reads_as_sequel.insert(pass.reads.begin(), pass.reads.end());
    live.push_back(std::move(entry));
  }
  std::ranges::reverse(live);
  return live;
}

void number_parts(std::vector<LivePass>& live, const std::vector<Pass>& passes, double part_seconds) {
  double seconds = 0;
  for (std::size_t i = 0; i < live.size(); ++i) {
    const Pass& pass = passes[live[i].index];
    const bool full = seconds > 0 && pass.seconds > 0 && seconds + pass.seconds > part_seconds;
    const auto parted_from = [&](const Pass& last) {
      return pass.group != last.group || pass.repeats > 1 || last.repeats > 1;
    };
    const bool starts = i > 0 && (full || parted_from(passes[live[i - 1].index]));
    live[i].part = (i > 0 ? live[i - 1].part : 0) + (starts ? 1 : 0);
    seconds = (starts ? 0 : seconds) + pass.seconds;
  }
}

// Whether `next` can go on in the render pass that `previous` is in. A resolve can only come at the end of one.
bool can_merge(const Pass& previous, const LivePass& previous_live, const Pass& next) {
  const auto planes = attached_planes(next);
  return !planes.empty() && previous_live.resolves.empty() &&
         std::ranges::equal(std::views::keys(planes), attached_planes(previous), {}, {},
                            &std::pair<Plane, Load>::first) &&
         std::ranges::all_of(std::views::values(planes), [](Load load) { return load == Load::kKeep; });
}

// A resolve's destination is in RESOLVE_DEST for the whole render pass, so nothing in that pass can read it.
std::optional<ResourceId> resolved_input(const Pass& reader, const LivePass& resolver) {
  for (const ResourceId id : std::views::values(resolver.resolves)) {
    if (std::ranges::count(reader.reads, id) > 0) return id;
  }
  return std::nullopt;
}

// Walks forwards, knowing which planes hold something.
class AccessBuilder {
 public:
  AccessBuilder(const std::vector<Resource>& resources, const std::vector<Pass>& passes)
      : resources_(resources), passes_(passes) {}

  void start_batch() { touched_.clear(); }

  // The first of the merged passes decides how attachments begin, and the last how they end.
  Step step(const std::vector<std::size_t>& indices, const LivePass& last) {
    for (const std::size_t index : indices) require_inputs(passes_[index]);
    if (const auto id = resolved_input(passes_[last.index], last)) {
      throw Error(Reason::kInternal, fmt::format("pass \"{}\" reads \"{}\", which it also resolves to",
                                                 passes_[last.index].name, resources_[*id].name));
    }
    const Pass& first = passes_[indices.front()];
    Step step{.passes = indices};
    for (const Attachment& color : first.colors) step.colors.push_back(access({color.id, false}, color.load, last));
    if (const auto& depth = first.depth) {
      step.depth = depth->depth ? access({depth->id, false}, depth->load, last) : idle({depth->id, false}, last);
      step.stencil = depth->stencil ? access({depth->id, true}, depth->load, last) : idle({depth->id, true}, last);
    }
    for (const ResourceId id : first.writes) filled_.insert({id, false});
    return step;
  }

 private:
  void require_inputs(const Pass& pass) const {
    for (const ResourceId id : inputs(pass)) {
      const bool attached = std::ranges::any_of(attached_planes(pass), [&](auto& p) { return p.first.first == id; });
      if (!attached && filled_.contains({id, false})) continue;
      throw Error(Reason::kInternal, fmt::format("pass \"{}\" reads \"{}\", which {}", pass.name, resources_[id].name,
                                                 attached ? "it also draws to" : "no earlier pass writes"));
    }
  }

  Access access(Plane plane, Load load, const LivePass& last) {
    const bool wanted = last.wanted_after.contains(plane);
    Access access{.id = plane.first, .begin = Begin::kClear, .end = wanted ? End::kPreserve : End::kDiscard};
    if (load == Load::kOverwrite) access.begin = Begin::kDiscard;
    if (load == Load::kKeep && filled_.contains(plane)) access.begin = Begin::kPreserve;
    if (const auto resolve = last.resolves.find(plane.first); resolve != last.resolves.end()) {
      access.end = End::kResolve;
      access.resolve_to = resolve->second;
      access.preserve_source = wanted;
      filled_.insert({resolve->second, false});
    }
    if (wanted) {
      filled_.insert(plane);
    } else {
      filled_.erase(plane);
    }
    touched_.insert(plane);
    return access;
  }

  // A plane that an earlier pass of the same command list used may not end that list as NO_ACCESS.
  Access idle(Plane plane, const LivePass& last) {
    if (!touched_.contains(plane)) return {.id = plane.first};
    if (filled_.contains(plane)) return access(plane, Load::kKeep, last);
    return {.id = plane.first, .begin = Begin::kDiscard, .end = End::kDiscard};
  }

  const std::vector<Resource>& resources_;
  const std::vector<Pass>& passes_;
  Planes filled_;
  Planes touched_;
};

}  // namespace

std::vector<Batch> derive_accesses(const std::vector<Resource>& resources, const std::vector<Pass>& passes,
                                   double part_seconds) {
  std::vector<LivePass> live = live_passes(resources, passes);
  number_parts(live, passes, part_seconds);
  AccessBuilder builder(resources, passes);
  std::vector<Batch> batches;
  for (std::size_t i = 0; i < live.size(); ++i) {
    const Queue queue = passes[live[i].index].queue;
    if (batches.empty() || batches.back().queue != queue || batches.back().part != live[i].part) {
      batches.push_back({.queue = queue, .part = live[i].part, .repeats = passes[live[i].index].repeats});
      builder.start_batch();
    }
    std::vector<std::size_t> merged{live[i].index};
    const auto reads_next_resolve = [&](std::size_t index) {
      return resolved_input(passes[index], live[i + 1]).has_value();
    };
    while (i + 1 < live.size() && live[i + 1].part == live[i].part &&
           can_merge(passes[live[i].index], live[i], passes[live[i + 1].index]) &&
           std::ranges::none_of(merged, reads_next_resolve)) {
      merged.push_back(live[++i].index);
    }
    batches.back().steps.push_back(builder.step(merged, live[i]));
  }
  return batches;
}

}  // namespace offstage::plan
