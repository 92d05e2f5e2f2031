// Ambient occlusion from slices through the view direction (Jimenez et al. 2016), each with a mask of blocked sectors
// so that light can pass behind a thin object, and be picked up from what blocks it (Therrien, Levesque and Gilet
// 2023). One more half slice follows the reflection. Each pixel of a 4x4 block takes its own slices and steps, and the
// blur joins them.
//
// Here the environment texture is the occluders' tile of brightness, not the atlas.
#include "renderer/shaders/environment.hlsli"

cbuffer Occlusion : register(b1) {
  float3 light_lean;  // The environment's irradiance is about in proportion to 1 + dot(light_lean, normal).
  float reach;        // Metres.
};

Texture2D<float> depths : register(DEPTHS);
Texture2D<float> back_depths : register(BACK_DEPTHS);
Texture2D normals : register(NORMALS);
Texture2D lights : register(LIGHTS);
Texture2D<float> roughnesses : register(ROUGHNESSES);

// For each lobe, the obstacles' light times their share of it, and that share.
RWTexture2D<float4> diffuse_result : register(DIFFUSE_RESULT);
RWTexture2D<float4> specular_result : register(SPECULAR_RESULT);
// The luminance that the diffuse lobe loses, and would have in all; the obstacles' emitted luminance, and their albedo,
// both times their share.
RWTexture2D<float4> sums_result : register(SUMS_RESULT);

static const int kHalfSlices = 4;
static const int kSteps = 8;
static const int kReflectionSteps = 12;
static const float kSectors = 30;

float count_bits(uint bits) {
  bits -= (bits >> 1) & 0x55555555u;
  bits = (bits & 0x33333333u) + ((bits >> 2) & 0x33333333u);
  return float((((bits + (bits >> 4)) & 0x0F0F0F0Fu) * 0x01010101u) >> 24);
}

// Within 0.01 radians.
float quick_acos(float x) {
  float angle = (kPi / 2 - 0.156583 * abs(x)) * sqrt(saturate(1 - abs(x)));
  return x < 0 ? kPi - angle : angle;
}

// In the axes right, up and forward.
struct Place {
  float2 pixel;
  float3 position;
  float3 normal;
  float3 eye;
  float radius;  // The reach, in pixels.
};

// Half a slice is spanned by the direction to the eye and one across it. A direction in it is given by its cosine with
// the first.
struct Slice {
  float2 toward;  // On the screen.
  float3 across;
  float2 normal;  // The part of it that lies in the slice.
  float horizon;
  float2 lobe;  // A reflection's angle and width. A width of 0 stands for the cosine lobe.
};

Slice make_slice(Place place, float2 toward, float2 lobe) {
  float3 sideways = float3(toward.x, -toward.y, 0);
  Slice slice;
  slice.toward = toward;
  slice.across = unit(sideways - place.eye * dot(sideways, place.eye));
  slice.normal = float2(max(dot(place.normal, place.eye), 0.01), dot(place.normal, slice.across));
  slice.horizon = -slice.normal.y * rsqrt(dot(slice.normal, slice.normal));
  slice.lobe = lobe;
  return slice;
}

// The lobe's weight up to a direction.
float weight_up_to(Slice slice, float cosine) {
  cosine = max(cosine, slice.horizon);
  float angle = quick_acos(cosine);
  float sine = sqrt(saturate(1 - cosine * cosine));
  float off = angle - slice.lobe.x;
  return slice.lobe.y > 0 ? 1 + off * rsqrt(off * off + square(slice.lobe.y))
                          : 0.5 * (slice.normal.x * sine * sine + slice.normal.y * (angle - sine * cosine));
}

// Where the ray of a pixel near `seen` meets the tangent plane there, within a limit on how far that is in depth.
float3 on_tangent_plane(float2 pixel, float3 seen, float3 normal, float limit) {
  float3 level = view_point(pixel, seen.z);
  float3 ray = BY_LENS(level / seen.z, float3(0, 0, 1));
  return level + ray * clamp(dot(seen - level, normal) / min(dot(ray, normal), -0.05), -limit, limit);
}

// Where the side that is seen faces away, the light comes from a hidden side, which is taken to face along `toward`.
float4 light_toward(float4 light, float3 normal, float3 toward) {
  float3 lean = view_from_world(light_lean);
  float ratio = min(max(1 + dot(lean, toward), 0.1) / max(1 + dot(lean, normal), 0.1), 1);
  float emitted = saturate(light.w / max(luminance(light.rgb), 1e-6));
  return float4(light.rgb * lerp(ratio, 1, max(saturate(1 + 3 * dot(normal, toward)), emitted)), light.w);
}

struct Blocked {
  uint mask;  // Sectors carry equal shares of the lobe.
  float share;
  float4 light;
  float albedo;
};

// A step stands for the stretch of surface up to its neighbours, so that a sheet with no thickness still blocks light.
Blocked trace(Place place, Slice slice, float whole, int steps, float jitter) {
  Blocked blocked = (Blocked)0;
  [loop] for (int i = 0; i < steps; ++i) {
    float3 fractions = (i + jitter + float3(0, -0.5, 0.5)) / steps;
    float3 out_to = 1.5 + place.radius * fractions * fractions * fractions;
    float2 pixel = floor(place.pixel + slice.toward * out_to.x) + 0.5;
    int3 texel = int3(clamp(pixel, area_start, area_end - 1), 0);
    float depth = all(pixel > area_start) && all(pixel < area_end) ? depths.Load(texel) : 0.0;
    float4 surface = normals.Load(texel);
    float3 normal = view_from_world(surface.xyz);
    float3 seen = view_point(pixel, max(depth, 1e-9));
    float apart = length(seen - place.position);
    // A piece may have parts far behind each other.
    float thickness = clamp(back_depths.Load(texel) - depth, 0, 2 * apart);

    float3 near_end = on_tangent_plane(pixel + slice.toward * (out_to.y - out_to.x), seen, normal, apart / 2);
    float3 far_end = on_tangent_plane(pixel + slice.toward * (out_to.z - out_to.x), seen, normal, apart / 2);
    float3 cosines = float3(dot(unit(near_end - place.position), place.eye), dot(unit(far_end - place.position), place.eye),
                            dot(unit(view_point(pixel, depth + thickness) - place.position), place.eye));
    float2 span = float2(weight_up_to(slice, max3(cosines)), weight_up_to(slice, min3(cosines)));
    uint2 sectors = uint2(saturate(span / whole) * kSectors + 0.5);
    // A neighbour on the same surface is a little off the slice, which must not count as height.
    bool counts = depth > 0 && dot(seen - place.position, place.normal) > 0.08 * apart && sectors.y > sectors.x;
    uint bits = counts ? (1u << sectors.y) - (1u << sectors.x) : 0u;

    float share = count_bits(bits & ~blocked.mask) / kSectors;
    blocked.mask |= bits;
    blocked.share += share;
    blocked.light += light_toward(lights.Load(texel), normal, (place.position - seen) / max(apart, 1e-12)) * share;
    blocked.albedo += surface.w * share;
  }
  return blocked;
}

// What a mask loses of the environment's luminance, and all there is, from three directions that divide it evenly.
float2 lost_luminance(Place place, Slice slice, uint mask) {
  float2 sums = 0;
  [loop] for (uint third = 0; third < 3; ++third) {
    float angle = quick_acos(slice.horizon) * (0.28 + 0.22 * third);
    float3 direction = world_from_view(place.eye * cos(angle) + slice.across * sin(angle));
    float brightness = environment.SampleLevel(smooth_filter, (octahedral(direction) * 63 + 0.5) / 64, 0).x;
    sums += brightness * float2(count_bits(mask & (0x3FFu << (10 * third))), 10) / kSectors;
  }
  return sums;
}

float4 trace_reflection(Place place, float roughness, float turn, float jitter) {
  float alpha = square(roughness);
  float3 mirror = unit(lerp(reflect(-place.eye, place.normal), place.normal, alpha));
  // The sectors spread the lobe within the slice, and the block's pixels spread it sideways.
  float3 ray = unit(mirror + unit(cross(place.normal, place.eye)) * (alpha * (3 * turn - 1.5)));
  float2 toward = (ray.xy - place.eye.xy * (ray.z / place.eye.z)) * float2(1, -1);
  Slice slice = make_slice(place, unit(float3(toward, 0)).xy, float2(quick_acos(dot(ray, place.eye)), 0.03 + alpha));
  Blocked blocked = trace(place, slice, max(weight_up_to(slice, -1), 1e-5), kReflectionSteps, jitter);
  return float4(blocked.light.rgb, blocked.share);
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  thread.xy = pixel_of(thread);
  if (any(thread.xy >= uint2(area_end))) return;
  int3 texel = int3(thread.xy, 0);
  float depth = depths.Load(texel);
  Place place;
  place.pixel = thread.xy + 0.5;
  place.position = view_point(place.pixel, depth);
  place.normal = view_from_world(normals.Load(texel).xyz);
  place.eye = unit(BY_LENS(-place.position, float3(0, 0, -1)));
  place.radius = min(reach / (inverse_focal.y * BY_LENS(max(depth, 1e-9), 1)), 0.5 * max(view_size.x, view_size.y));

  uint2 cell = thread.xy % 4;
  float turn = (4 * ((cell.x + cell.y) % 4) + cell.x + 0.5) / 16;
  float jitter = (4 * ((cell.x + 2 * cell.y + cell.y / 2) % 4) + cell.y + 0.5) / 16;
  float4 diffuse = 0;
  float4 sums = 0;
  float total = 1e-6;
  [loop] for (int side = 0; side < kHalfSlices && depth > 0; ++side) {
    float angle = (side + turn) * (2 * kPi / kHalfSlices);
    Slice slice = make_slice(place, float2(cos(angle), sin(angle)), 0);
    float whole = max(weight_up_to(slice, -1), 1e-5);
    Blocked blocked = trace(place, slice, whole, kSteps, frac(jitter + side * 0.618034));
    diffuse += float4(blocked.light.rgb, blocked.share) * whole;
    sums += float4(lost_luminance(place, slice, blocked.mask), blocked.light.w, blocked.albedo) * whole;
    total += whole;
  }
  diffuse_result[thread.xy] = diffuse / total;
  sums_result[thread.xy] = min(sums / total, kLargestHalf);
  float4 specular = 0;
  if (depth > 0) specular = trace_reflection(place, roughnesses.Load(texel), turn, jitter);
  specular_result[thread.xy] = specular;
}
