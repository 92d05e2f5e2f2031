// The constants that every pass of a frame shares, as view.h fills them, and the curve that colour travels through.

#include "renderer/shaders/math.hlsli"

cbuffer View : register(b0) {
  float4x4 clip_from_world;
  float3 view_right;
  float orthographic;
  float3 view_up;
  float exposure;
  float3 view_forward;
  float environment_intensity;
  float2 inverse_focal;
  float2 principal;
  float2 view_size;
  float2 environment_turn;
  float3 background;
  float background_alpha;
  float curve_knee;
  float curve_limit;
  float mip_bias;
  uint light_count;
  float2 area_start;  // Nothing shows outside these pixels, and textures of the picture's size hold garbage there.
  float2 area_end;
  float2 tile_origin;   // Where the view lies in the whole picture,
  float2 picture_size;  // which is this many of its pixels.
  float3 eye_high;      // The camera's place in the world is this plus eye_low.
  uint first_row;       // How far down its area a dispatch starts.
  float3 eye_low;
  uint first_triangle;  // Or point or line, of a draw of only part of a mesh.
  float clip_near;
  float clip_far;
  float sky_intensity;
  float occlusion_step;  // The view's pixels across each texel of the occlusion.
  float4 ground_area;    // Where the ground's shadow can be, as shares of the picture: left, top, right and bottom.
  float ground_level;    // Above the camera.
  uint pixel_rays;       // That smooth the edge of a hard shadow.
  uint most_shadow_rays;  // Towards one light.
  float baked_reach;      // Rays see some vertices rounded to floats of this size.
  float point_size;       // In the view's pixels, or 0 for a cloud's own.
  float line_width;
};

// lerp() would lose the second beside a first that is large.
#define BY_LENS(in_perspective, without) ((in_perspective) * (1 - orthographic) + (without) * orthographic)

// The point seen at a pixel, at a distance along the view axis, in the axes right, up and forward.
float3 view_point(float2 pixel, float depth) {
  return float3((pixel - principal) * inverse_focal * float2(1, -1) * BY_LENS(depth, 1), depth);
}

uint2 pixel_of(uint3 thread) { return thread.xy + uint2(area_start) + uint2(0, first_row); }

// Eight threads that run together then take four pixels by two. Their rays are more alike than those of a row are.
uint3 in_blocks(uint3 thread) {
  return uint3((thread.x & ~4u) | (thread.y & 1) << 2, (thread.y & ~1u) | (thread.x >> 2 & 1), 0);
}

// A place in the world, as a sum of two, from the camera. The max() keeps a compiler from adding in another order.
float3 from_eye(float3 high, float3 low) { return max(high - eye_high, -3e38) + max(low - eye_low, -3e38); }

float3 world_from_view(float3 v) { return v.x * view_right + v.y * view_up + v.z * view_forward; }
float3 view_from_world(float3 v) { return float3(dot(v, view_right), dot(v, view_up), dot(v, view_forward)); }

float3 environment_axes(float3 d) {
  return float3(environment_turn.x * d.x - environment_turn.y * d.z, d.y,
                environment_turn.x * d.z + environment_turn.y * d.x);
}

float pixel_width(float3 position) { return inverse_focal.y * BY_LENS(max(dot(position, view_forward), 0), 1); }

// Where a point shows in the view.
float2 pixel_at(float3 position) {
  float3 v = view_from_world(position);
  return principal + v.xy * float2(1, -1) / (inverse_focal * BY_LENS(max(v.z, 1e-12), 1));
}

// Averaging samples of very different brightness leaves an edge jagged after the tone map, so colour is averaged on a
// curve that is shaped like one: straight up to the knee, then rising towards twice the knee. Hue is kept.
float3 compress(float3 color) {
  color = min(color, curve_limit);
  float over = curve_knee / max(max3(color), curve_knee);
  return color * over * (2 - over);
}

float3 expand(float3 color) {
  float level = clamp(max3(color) / curve_knee, 1, 1.9995);
  return color / (level * (2 - level));
}

// Of premultiplied colour.
float4 on_curve(float4 color) { return float4(compress(color.rgb / max(color.a, 1e-4)), 1) * color.a; }

// What the colour passes write: premultiplied colour and, where a scene mixes lit and unlit materials, how much of the
// pixel is unlit and so stays out of the tone map.
struct ColorTargets {
  float4 color : SV_Target0;
#ifdef UNLIT_SHARE
  float4 unlit : SV_Target1;
#endif
};

float3 exposed(float3 radiance) { return min(max(radiance * exposure, 0), kLargestHalf); }

// For a share of the background that shows: the exposed light to add, and in w the share of the pixel to leave open.
//
// Its grey part lowers alpha, which shows any background exactly. Alpha cannot tint, so the coloured rest is lit by the
// job's background, or by a light grey if that is transparent.
float4 showing_background(float3 share) {
  return float4((share - min3(share)) * lerp(0.6, background, background_alpha), min3(share));
}

// `radiance` is premultiplied. A frame with no LINEAR_SAMPLES blends nothing bright.
ColorTargets color_targets(float3 radiance, float alpha, float unlit) {
  ColorTargets targets;
#ifdef LINEAR_SAMPLES
  targets.color = float4(exposed(radiance), alpha);
#else
  targets.color = float4(compress(exposed(radiance)), alpha);
#endif
#ifdef UNLIT_SHARE
  targets.unlit = float4(unlit * alpha, 0, 0, alpha);
#endif
  return targets;
}
