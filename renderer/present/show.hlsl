// Writes a back buffer: the picture, rotated and scaled, between black bars. A chequerboard shows through where it is
// transparent.
#include "renderer/shaders/screen.hlsli"

cbuffer Placement : register(b0) {
  float4 area;     // The picture's left, top, right and bottom in the buffer.
  float4 steps;    // In the picture, one buffer pixel to the right (xy) and one down (zw).
  float2 origin;   // In the picture, the area's top left corner.
  float2 last;     // The picture's last texel.
};

Texture2D<float4> picture : register(t0);

// Alpha is straight, so texels are weighted by it before they are mixed.
float4 texel(float2 at) {
  float4 value = picture.Load(int3(clamp(at, float2(0, 0), last), 0));
  return float4(value.rgb * value.a, value.a);
}

float4 bilinear(float2 at) {
  float2 corner = floor(at - 0.5);
  float2 weight = at - 0.5 - corner;
  return lerp(lerp(texel(corner), texel(corner + float2(1, 0)), weight.x),
              lerp(texel(corner + float2(0, 1)), texel(corner + float2(1, 1)), weight.x), weight.y);
}

float4 pixel_main(ScreenPoint input) : SV_Target {
  float2 pixel = input.position.xy;
  float2 offset = pixel - area.xy;
  float2 at = origin + offset.x * steps.xy + offset.y * steps.zw;
#if SCALE == 0
  float4 color = texel(floor(at));
#elif SCALE > 0
  float4 color = bilinear(at);
#else
  float2 a = (steps.xy + steps.zw) / 4;
  float2 b = (steps.xy - steps.zw) / 4;
  float4 color = (bilinear(at + a) + bilinear(at - a) + bilinear(at + b) + bilinear(at - b)) / 4;
#endif
  float2 square = floor(offset / 16);
  float behind = ((int)(square.x + square.y) & 1) == 0 ? 72.0 / 255 : 80.0 / 255;
  float inside = all(pixel > area.xy) && all(pixel < area.zw) ? 1.0 : 0.0;
  return float4((color.rgb + behind * (1 - color.a)) * inside, 1);
}
