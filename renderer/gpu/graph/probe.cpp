#include "renderer/gpu/graph/probe.h"

#include <algorithm>

#include "renderer/gpu/device/readback.h"

namespace offstage::gpu {

bool render_passes_work(Device& device) {
  const TextureDesc desc{.width = 4, .height = 4, .usage = Usage::kRenderTarget};
  TextureDesc multisampled = desc;
  multisampled.samples = 4;
  const Texture source(device, "probe samples", multisampled, D3D12_RESOURCE_STATE_RENDER_TARGET);
  const Texture resolved(device, "probe", desc, D3D12_RESOURCE_STATE_RESOLVE_DEST);

  Readback readback;
  CommandList list(device, device.direct_queue());
  list.begin();
  if (ComPtr<ID3D12GraphicsCommandList4> newer; FAILED(list.native()->QueryInterface(IID_PPV_ARGS(&newer))))
    return false;
  list.begin_pass({.colors = {{.texture = &source,
                               .access = {plan::Begin::kClear, plan::End::kResolve, &resolved},
                               .clear = {1, 0, 0, 1}}}});
  list.end_pass();
  list.barrier(resolved, D3D12_RESOURCE_STATE_RESOLVE_DEST, D3D12_RESOURCE_STATE_COPY_SOURCE);
  readback.record(list, resolved);
  device.wait(list.submit());
  return std::ranges::all_of(readback.read<uint32_t>(), [](uint32_t pixel) { return pixel == 0xFF0000FF; });
}

}  // namespace offstage::gpu
