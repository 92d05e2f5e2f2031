// How a texture is read over a pixel's footprint. key.cpp gives each map TAP or SLANTED_TAP.
#include "renderer/materials/point.hlsli"

// Rays read their own kind of map, for which texels.hlsli has these two.
#ifndef MAP
#define MAP Texture2D
#define FILTER SamplerState

float2 size_of(Texture2D map) {
  float width, height;
  map.GetDimensions(width, height);
  return float2(width, height);
}

float4 level_tap(Texture2D map, SamplerState filter, float2 at, float level) {
  return map.SampleLevel(filter, at, level);
}
#endif

// A pixel on a texture: an ellipse, measured in texels.
struct Ellipse {
  float2 size;  // Of the texture.
  float2 axis;  // The longer.
  float major2;  // The squares of its two lengths.
  float minor2;
  float face_on2;  // Of its length were the surface not at a slant, and at least half of that.
};

Ellipse ellipse_on(MAP map, Coordinates uv, float3 slant) {
  Ellipse e;
  e.size = size_of(map);
  float2 dx = uv.dx * e.size;
  float2 dy = uv.dy * e.size;
  float2 squares = dx * dx + dy * dy;
  float skew = dx.x * dx.y + dy.x * dy.y;
  float excess = (squares.x - squares.y) / 2;
  float root = sqrt(square(excess) + square(skew));
  e.major2 = (squares.x + squares.y) / 2 + root;
  e.minor2 = e.major2 - 2 * root;
  float2 axis = excess >= 0 ? float2(root + excess, skew) : float2(skew, root - excess);
  e.axis = axis * rsqrt(max(dot(axis, axis), 1e-30));
  e.face_on2 = dot(slant, float3(dot(dx, dx), dot(dx, dy), dot(dy, dy)));
  return e;
}

static const float kMostTaps = 16;

// A row of round taps along the ellipse, which is a single one unless that is over 1.7 times as long as it is wide.
// Their size and spread change smoothly, so no seam shows where their number does. `scale` is of the footprint's area.
float4 slanted_tap(MAP map, FILTER filter, Coordinates uv, float3 slant, float scale) {
  Ellipse e = ellipse_on(map, uv, slant);
  float major2 = max(e.major2 * scale, 1e-12);
  // texture_levels.cpp counts on no tap being narrower than half of what it would be face on.
  float least2 = max(max(3 * e.minor2, e.face_on2 / 2), e.major2 / square(kMostTaps));
  float tap2 = min(major2, max(least2 * scale, 1));
  float taps = clamp(ceil(sqrt(major2 / tap2) - 0.01), 1, kMostTaps);
  float2 stride = e.axis / e.size * sqrt((major2 - tap2) / max(square(taps) - 1, 1));
  float2 first = uv.at - stride * ((taps - 1) / 2);
  float level = log2(tap2) / 2;

  // The test at the end spares a driver that masks lanes a last, idle pass. It cannot stand alone: after a loop with
  // one way out, lavapipe 22.3 gives a lane that left early what it worked out since.
  float4 sum = 0;
  float done = 0;
  [loop] while (done < taps) {
    sum += level_tap(map, filter, first + stride * done, level);
    done += 1;
    if (done >= taps) break;
  }
  return sum / taps;
}

// The level that a sampler would choose in a fragment.
float4 round_tap(MAP map, FILTER filter, Coordinates uv, float bias) {
  float2 dx = uv.dx * size_of(map);
  float2 dy = uv.dy * size_of(map);
  return level_tap(map, filter, uv.at, log2(max(max(dot(dx, dx), dot(dy, dy)), 1e-12)) / 2 + bias);
}

// One tap, as wide as the ellipse. The many paths through a pixel average it along its length.
float4 narrow_tap(MAP map, FILTER filter, Coordinates uv, float bias) {
  Ellipse e = ellipse_on(map, uv, 0);
  return level_tap(map, filter, uv.at, log2(max(max(e.minor2, e.major2 / square(kMostTaps)), 1e-12)) / 2 + bias);
}

// Only shading pays for a slant. A fragment's round footprint is the one that the sampler works out for itself.
#if defined(PATHS)
#define TAP(map, filter, uv, slant) narrow_tap(map, filter, uv, MIP_BIAS)
#define SLANTED_TAP(map, filter, uv, slant) narrow_tap(map, filter, uv, MIP_BIAS)
#elif defined(RASTERISED) && !defined(MIP_BIAS)
#define TAP(map, filter, uv, slant) map.Sample(filter, uv.at)
#define SLANTED_TAP(map, filter, uv, slant) map.Sample(filter, uv.at)
#else
#define SLANTED_TAP(map, filter, uv, slant) slanted_tap(map, filter, uv, slant, exp2(2 * MIP_BIAS))
#ifdef RASTERISED
#define TAP(map, filter, uv, slant) map.SampleBias(filter, uv.at, MIP_BIAS)
#else
#define TAP(map, filter, uv, slant) round_tap(map, filter, uv, MIP_BIAS)
#endif
#endif

// Undoes the half level of sharpening, which in a net's coverage shows as moire.
Coordinates softened(Coordinates uv) {
  uv.dx *= 1.414;
  uv.dy *= 1.414;
  return uv;
}

// 0 while a pixel spans no more than a texel, and 1 once it spans 1.4.
float minification(MAP map, Coordinates uv) { return saturate(ellipse_on(map, uv, 0).major2 - 1); }
