// What checked mode does around a render pass: it records the accesses, and fills discarded planes with garbage so
// that a runtime which happens to keep them cannot hide a wrong DISCARD.
#pragma once

#include "renderer/check/trace.h"
#include "renderer/gpu/graph/pass_executor.h"

namespace offstage::gpu {

inline constexpr std::array<float, 4> kPoisonColor{0.875F, 0.125F, 0.75F, 0.625F};
inline constexpr float kPoisonDepth = 0.9375F;
inline constexpr uint8_t kPoisonStencil = 0xA5;

void before_checked_pass(ID3D12GraphicsCommandList& list, check::Trace& trace, const RenderPass& pass);
void after_checked_pass(ID3D12GraphicsCommandList& list, check::Trace& trace, const RenderPass& pass);

}  // namespace offstage::gpu
