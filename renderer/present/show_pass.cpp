#include "renderer/present/show_pass.h"

#include <array>

#include "renderer/present/show.hlsl.h"

namespace offstage::present {
namespace {

// As in show.hlsl.
struct Placement {
  std::array<float, 4> area;
  std::array<float, 4> steps;
  std::array<float, 2> origin;
  std::array<float, 2> last;
};

template <typename... Numbers>
std::array<float, sizeof...(Numbers)> floats(Numbers... numbers) {
  return {static_cast<float>(numbers)...};
}

Placement place(Size picture, Rotation rotation, Size shown, Size buffer) {
  const uint32_t left = (buffer.width - shown.width) / 2;
  const uint32_t top = (buffer.height - shown.height) / 2;
  const Size turned = rotated(picture, rotation);
  const Drag right = unrotated({.x = static_cast<double>(turned.width) / shown.width}, rotation);
  const Drag down = unrotated({.y = static_cast<double>(turned.height) / shown.height}, rotation);
  return {.area = floats(left, top, left + shown.width, top + shown.height),
          .steps = floats(right.x, right.y, down.x, down.y),
          .origin = floats(right.x + down.x < 0 ? picture.width : 0, right.y + down.y < 0 ? picture.height : 0),
          .last = floats(picture.width - 1, picture.height - 1)};
}

}  // namespace

void record_show_pass(gpu::CommandList& list, const gpu::Texture& picture, Rotation rotation,
                      const gpu::Texture& back_buffer) {
  const Size size{picture.desc().width, picture.desc().height};
  const Size buffer{back_buffer.desc().width, back_buffer.desc().height};
  const Size turned = rotated(size, rotation);
  const Size shown = fitted(turned, buffer);
  const int scale = shown == turned ? 0 : (shown.width > turned.width ? 1 : -1);

  list.barrier(picture, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
  list.barrier(back_buffer, D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
  list.begin_pass({.colors = {{.texture = &back_buffer, .access = {plan::Begin::kDiscard, plan::End::kPreserve}}}});
  list.draw_screen({.program = {.shader = shaders::kShow, .defines = gpu::define("SCALE", scale)}},
                   {.constants = {list.constants(place(size, rotation, shown, buffer))}, .textures = {picture.view()}});
  list.end_pass();
  list.barrier(back_buffer, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
  list.barrier(picture, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE, D3D12_RESOURCE_STATE_COMMON);
}

}  // namespace offstage::present
