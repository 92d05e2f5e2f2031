#include "renderer/gpu/graph/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "renderer/gpu/graph/area_resolve.h"

namespace offstage::gpu {
namespace {

plan::Kind kind_of(const TextureDesc& desc) {
  if (desc.usage == Usage::kDepth) return has_stencil(desc.format) ? plan::Kind::kDepthStencil : plan::Kind::kDepth;
  return desc.usage == Usage::kStorage ? plan::Kind::kStorage : plan::Kind::kColor;
}

}  // namespace

void FrameContext::retire() {
  for (CommandList* list : active_) list->retire();
}

void FrameContext::restart(ResourcePool& pool) {
  retire();
  active_.clear();
  shared_.clear();
  pool.rewind();
}

CommandList& FrameContext::next_list(plan::Queue kind) {
  Queue& queue = kind == plan::Queue::kDirect ? device_.direct_queue() : device_.compute_queue();
  std::deque<CommandList>& lists = lists_[static_cast<std::size_t>(kind)];
  const auto used = static_cast<std::size_t>(
      std::ranges::count_if(active_, [&](const CommandList* list) { return &list->queue() == &queue; }));
  if (used == lists.size()) lists.emplace_back(device_, queue);
  return *active_.emplace_back(&lists[used]);
}

TextureId Graph::create(const std::string& name, const TextureDesc& desc, const std::optional<Rect>& area) {
  const auto id = static_cast<TextureId>(resources_.size());
  for (uint32_t level = 0; level < desc.mips; ++level) {
    const Footprint rows = footprint(desc, level);
    const uint64_t samples = uint64_t{rows.width} * rows.height * desc.samples;
    resources_.push_back({.name = level == 0 ? name : fmt::format("{} mip {}", name, level),
                          .kind = kind_of(desc),
                          .bytes = samples * bytes_per_pixel(desc.format),
                          .stencil_bytes = has_stencil(desc.format) ? samples : 0});
    mips_.push_back({.entry = entries_.size(), .level = level});
  }
  const bool whole = area == Rect{.width = desc.width, .height = desc.height};
  entries_.push_back({.id = id, .desc = desc, .area = whole ? std::nullopt : area});
  return id;
}

TextureId Graph::create_resolved(const std::string& name, TextureId source, uint32_t mips) {
  TextureDesc resolved = desc(source);
  resolved.samples = 1;
  resolved.mips = mips;
  const TextureId id = create(name, resolved, area(source));
  resources_[id].resolves_from = source;
  return id;
}

TextureId Graph::adopt(const std::string& name, const Texture& texture, SyncPoint free) {
  const TextureId id = create(name, texture.desc());
  resources_[id].exported = true;
  entries_.back().texture = {std::shared_ptr<void>(), &texture};
  before_last_batch_.push_back(free);
  return id;
}

BufferId Graph::create_buffer(const std::string& name, uint64_t bytes) {
  const auto id = static_cast<BufferId>(resources_.size());
  resources_.push_back({.name = name, .kind = plan::Kind::kBuffer, .bytes = bytes});
  mips_.push_back({.entry = entries_.size()});
  entries_.push_back({.id = id});
  return id;
}

double Graph::seconds() const {
  double sum = 0;
  for (const plan::Pass& pass : passes_) sum += pass.seconds;
  return sum;
}

uint64_t Graph::bytes(const plan::Plan& plan) const {
  std::vector<uint64_t> sums(plan.parts());
  for (plan::ResourceId id = 0; id < resources_.size(); ++id) {
    for (std::size_t part = plan.lives[id].first; plan.used[id] && part <= plan.lives[id].second; ++part) {
      sums[part] += resources_[id].bytes + resources_[id].stencil_bytes;
    }
  }
  return std::ranges::max(sums);
}

void Graph::add(plan::Pass pass, Record record) {
  pass.group = group_;
  passes_.push_back(std::move(pass));
  records_.push_back(std::move(record));
}

Rect Graph::area(TextureId id) const {
  const Entry& entry = entries_[mips_[id].entry];
  const Footprint level = footprint(entry.desc, mips_[id].level);
  return entry.area.value_or(Rect{.width = level.width, .height = level.height});
}

std::vector<TextureId> Graph::all_mips(TextureId id) const {
  std::vector<TextureId> ids(desc(id).mips);
  std::iota(ids.begin(), ids.end(), id);
  return ids;
}

SyncPoint Graph::run(const plan::Plan& plan, FrameContext& context, ResourcePool& pool, std::size_t part,
                     MissingPipelines* missing) {
  context.restart(pool);
  const std::span<const plan::Batch> batches = std::ranges::equal_range(plan.batches, part, {}, &plan::Batch::part);
  try {
    allocate(plan, part, context, pool);
    for (const plan::Batch& batch : batches) {
      CommandList& list = context.next_list(batch.queue);
      list.begin(missing);
      record(batch, list);
    }
    if (missing != nullptr && !missing->empty()) return {};
    if (repeat_ > 0) ends_.pop_back();  // A part that repeats is one batch.
    for (std::size_t i = 0; i < batches.size(); ++i) {
      CommandList& list = *context.active_[i];
      if (const auto earlier = batches[i].wait_for) list.queue().wait(ends_[*earlier]);
      if (i + 1 == batches.size()) {
        for (const SyncPoint point : before_last_batch_) list.queue().wait(point);
      }
      ends_.push_back(list.submit());
    }
  } catch (...) {
    pool.clear();
    throw;
  }
  pool.age();
  repeat_ = (repeat_ + 1) % plan.repeats(part);
  if (repeat_ == 0) release(plan, part);
  return ends_.empty() ? SyncPoint{} : ends_.back();
}

std::optional<std::pair<std::size_t, std::size_t>> Graph::life(const plan::Plan& plan, const Entry& entry) const {
  if (!plan.used[entry.id] || resources_[entry.id].exported) return std::nullopt;
  std::pair parts = plan.lives[entry.id];
  for (uint32_t level = 1; level < entry.desc.mips; ++level) {
    parts.second = std::max(parts.second, plan.lives[entry.id + level].second);
  }
  return parts;
}

void Graph::allocate(const plan::Plan& plan, std::size_t part, FrameContext& context, ResourcePool& pool) {
  for (Entry& entry : entries_) {
    const auto parts = life(plan, entry);
    if (!parts || part < parts->first || part > parts->second) continue;
    const plan::Resource& resource = resources_[entry.id];
    entry.desc.shared = plan.shared[entry.id];
    if (resource.kind == plan::Kind::kBuffer) {
      if (!entry.buffer) entry.buffer = pool.acquire(resource.name, resource.bytes);
      context.shared_.push_back(entry.buffer);  // The next to take it may be on either queue.
      continue;
    }
    if (!entry.texture) {
      entry.texture = pool.acquire(resource.name, entry.desc, plan::home_state(resource.kind, entry.desc.shared),
                                   plan.last_queues[entry.id]);
    }
    if (entry.desc.shared) context.shared_.push_back(entry.texture);
  }
}

void Graph::release(const plan::Plan& plan, std::size_t part) {
  for (Entry& entry : entries_) {
    if (const auto parts = life(plan, entry); !parts || parts->second != part) continue;
    entry.texture.reset();
    entry.buffer.reset();
  }
}

void Graph::record(const plan::Batch& batch, CommandList& list) const {
  for (const plan::Step& step : batch.steps) {
    record(step.barriers, list);
    record(step, list);
  }
  record(batch.closing_barriers, list);
}

void Graph::record(const plan::Step& step, CommandList& list) const {
  const auto work = [&] {
    for (const std::size_t pass : step.passes) {
      list.begin_marker(passes_[pass].name);
      records_[pass](list);
      list.end_marker();
    }
  };
  const RenderPass pass = render_pass(step);
  if (pass.colors.empty() && !pass.depth) {
    work();
  } else if (!list.device().info().native_render_passes && gains_from_area_resolve(pass)) {
    run_with_area_resolve(list, pass, work);
  } else {
    list.begin_pass(pass);
    work();
    list.end_pass();
  }
}

void Graph::record(const std::vector<plan::Barrier>& barriers, CommandList& list) const {
  for (const plan::Barrier& barrier : barriers) {
    const Entry& entry = entries_[mips_[barrier.id].entry];
    list.barrier(entry.buffer != nullptr ? static_cast<const Resource&>(*entry.buffer) : *entry.texture, barrier.before,
                 barrier.after, mips_[barrier.id].level);
  }
}

RenderPass Graph::render_pass(const plan::Step& step) const {
  const auto convert = [&](const plan::Access& access) {
    return PassAccess{.begin = access.begin,
                      .end = access.end,
                      .resolve_to = access.end == plan::End::kResolve ? &texture(access.resolve_to) : nullptr,
                      .preserve_source = access.preserve_source};
  };
  RenderPass pass;
  if (!step.colors.empty()) pass.area = entries_[mips_[step.colors.front().id].entry].area;
  for (const plan::Access& color : step.colors) {
    pass.colors.push_back({.texture = &texture(color.id), .mip = mips_[color.id].level, .access = convert(color)});
  }
  if (step.depth && step.stencil) {
    pass.depth = {
        .texture = &texture(step.depth->id), .depth = convert(*step.depth), .stencil = convert(*step.stencil)};
  }
  return pass;
}

}  // namespace offstage::gpu
