// The curve of view.hlsli, but it clips nothing whatever the tone map, since tinted glass may bring any light back into
// range. Full floats keep it reversible. Colour is premultiplied on both sides.

float peak_of(float4 color) { return max(color.r, max(color.g, color.b)) / max(color.a, 1e-4); }

float4 onto_sharp_curve(float4 color) {
  float over = 0.5 / max(peak_of(color), 0.5);
  return float4(color.rgb * over * (2 - over), color.a);
}

float4 off_sharp_curve(float4 color) {
  float level = clamp(2 * peak_of(color), 1, 1.999995);
  return float4(color.rgb / (level * (2 - level)), color.a);
}
