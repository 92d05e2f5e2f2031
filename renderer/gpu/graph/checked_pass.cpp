#include "renderer/gpu/graph/checked_pass.h"

#include <algorithm>

#include "renderer/gpu/device/resources.h"

namespace offstage::gpu {
namespace {

using Kind = check::Event::Kind;
using plan::Begin;
using plan::End;

struct Plane {
  const Texture* texture = nullptr;
  uint32_t mip = 0;
  PassAccess access;
  bool stencil = false;

  bool is_color() const { return texture->desc().usage != Usage::kDepth; }

  check::Event event(Kind kind) const {
    return {.kind = kind,
            .resource = texture->tracked(),
            .mip = mip,
            .state = is_color() ? D3D12_RESOURCE_STATE_RENDER_TARGET : D3D12_RESOURCE_STATE_DEPTH_WRITE,
            .stencil = stencil};
  }
};

std::vector<Plane> planes_of(const RenderPass& pass) {
  std::vector<Plane> planes;
  planes.reserve(pass.colors.size() + 2);
  for (const ColorTarget& color : pass.colors) planes.push_back({color.texture, color.mip, color.access});
  if (pass.depth) {
    planes.push_back({.texture = pass.depth->texture, .access = pass.depth->depth});
    planes.push_back({.texture = pass.depth->texture, .access = pass.depth->stencil, .stencil = true});
  }
  return planes;
}

bool was_attached(const check::Trace& trace, const Plane& plane) {
  if (plane.stencil && !has_stencil(plane.texture->desc().format)) return false;
  const check::Event use = plane.event(Kind::kWrite);
  return std::ranges::any_of(trace.events(), [&](const check::Event& event) {
    return event.kind == use.kind && event.resource == use.resource && event.mip == use.mip &&
           event.state == use.state && event.stencil == use.stencil;
  });
}

void poison(ID3D12GraphicsCommandList& list, const Plane& plane) {
  const D3D12_CPU_DESCRIPTOR_HANDLE view = *plane.texture->target(plane.mip).descriptor;
  if (plane.is_color()) {
    list.ClearRenderTargetView(view, kPoisonColor.data(), 0, nullptr);
  } else {
    list.ClearDepthStencilView(view, plane.stencil ? D3D12_CLEAR_FLAG_STENCIL : D3D12_CLEAR_FLAG_DEPTH, kPoisonDepth,
                               kPoisonStencil, 0, nullptr);
  }
}

}  // namespace

void before_checked_pass(ID3D12GraphicsCommandList& list, check::Trace& trace, const RenderPass& pass) {
  const std::vector<Plane> planes = planes_of(pass);
  trace.begin_pass(planes.size());
  for (const Plane& plane : planes) {
    const bool idle = plane.access.begin == Begin::kNoAccess;
    trace.require(idle == (plane.access.end == End::kNoAccess), "NO_ACCESS goes on both ends of a pass or on neither");
    trace.require(idle || !plane.stencil || has_stencil(plane.texture->desc().format),
                  "a plane that the format lacks takes NO_ACCESS");
    trace.require(plane.is_color() || plane.access.end != End::kResolve, "only colour can be resolved");
    if (idle) {
      trace.require(!was_attached(trace, plane), "NO_ACCESS is given to a plane that an earlier pass of the list used");
      continue;
    }
    if (plane.access.begin == Begin::kPreserve) trace.add(plane.event(Kind::kRead));
    if (plane.access.begin == Begin::kDiscard || (plane.access.begin == Begin::kClear && pass.area))
      poison(list, plane);
    trace.add(plane.event(Kind::kWrite));
  }
}

void after_checked_pass(ID3D12GraphicsCommandList& list, check::Trace& trace, const RenderPass& pass) {
  trace.end_pass();
  for (const Plane& plane : planes_of(pass)) {
    const PassAccess& access = plane.access;
    if (access.end == End::kResolve && access.resolve_to != nullptr) {
      trace.resolve(*plane.texture->tracked(), *access.resolve_to->tracked());
      trace.add(
          {.kind = Kind::kWrite, .resource = access.resolve_to->tracked(), .state = D3D12_RESOURCE_STATE_RESOLVE_DEST});
    }
    if (access.end == End::kDiscard || (access.end == End::kResolve && !access.preserve_source)) {
      poison(list, plane);
      trace.add(plane.event(Kind::kDiscard));
    }
  }
}

}  // namespace offstage::gpu
