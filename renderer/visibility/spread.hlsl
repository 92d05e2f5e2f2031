// Gives each sample of the canvas the colour of the item that covers it, for the passes that draw over them.
#include "renderer/shaders/screen.hlsli"
#include "renderer/shaders/view.hlsli"
#include "renderer/visibility/band.hlsli"

ByteAddressBuffer coverage : register(COVERAGE);
Buffer<float4> colors : register(COLORS);

#if SAMPLES > 1
ColorTargets pixel_main(ScreenPoint p, uint index : SV_SampleIndex) {
#else
ColorTargets pixel_main(ScreenPoint p) {
  uint index = 0;
#endif
  uint2 place = uint2(p.position.xy) - band_corner;
  if (any(place >= band_size)) discard;  // With MSAA, lavapipe's scissor lets through samples of the row above.
  place = min(place, band_size - 1);

  uint own = 1u << index;
  uint left = coverage.Load(4 * (place.y * band_size.x + place.x));
  bool covered = (left & own) != 0;
  float4 color = 0;
  [loop] while ((left & own) != 0) {
    color = colors.Load(color_at(place, left));
    left &= ~((uint)abs(color.a) | lowest_bit(left));
    if ((left & own) == 0) break;  // See filtering.hlsli.
  }
  return color_targets(color.rgb, covered ? 1.0 : 0.0, color.a < 0 ? 1.0 : 0.0);
}
