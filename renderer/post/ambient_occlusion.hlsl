// Ambient occlusion from slices through the view direction (Jimenez et al. 2016), each with a mask of blocked sectors
// so that light can pass behind a thin object (Therrien, Levesque and Gilet 2023). Sectors are spaced to carry equal
// shares of the cosine lobe. Each pixel of a 4x4 block takes its own slices and steps, and the blur joins them.
//
// The result is the blocked share in w, and in xyz that share times its mean direction in the world.
#include "renderer/passes/view.hlsli"

cbuffer Occlusion : register(b1) { float reach; };  // Metres.

Texture2D<float> depths : register(DEPTHS);
Texture2D normals : register(NORMALS);
RWTexture2D<float4> result : register(RESULT);

static const int kSlices = 2;
static const int kSteps = 8;  // On each side.
static const float kSectors = 30;
// How deep a surface is taken to be, for each metre that it is away.
static const float kThickness = 1.0;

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

// Half a slice is spanned by the direction to the eye (x) and one across it (y); `normal` is the normal's part in that
// plane. This is the cosine lobe's weight between the eye and a direction.
float weight_up_to(float cosine, float2 normal) {
  float sine = sqrt(saturate(1 - cosine * cosine));
  return 0.5 * (normal.x * sine * sine + normal.y * (quick_acos(cosine) - sine * cosine));
}

// What one half of a slice loses, as in the result, with the half's whole weight added to `total`.
float4 trace(float2 pixel, float3 position, float3 normal, float3 eye, float2 toward, float radius, float jitter,
             inout float total) {
  float3 sideways = float3(toward.x, -toward.y, 0);
  float3 across = unit(sideways - eye * dot(sideways, eye));
  float2 in_plane = float2(max(dot(normal, eye), 0.01), dot(normal, across));
  float horizon = -in_plane.y * rsqrt(dot(in_plane, in_plane));
  float whole = max(weight_up_to(horizon, in_plane), 1e-5);
  total += whole;

  uint mask = 0;
  float4 lost = 0;
  [loop] for (int i = 0; i < kSteps; ++i) {
    float fraction = (i + jitter) / kSteps;
    float2 other = floor(pixel + toward * (1.5 + radius * fraction * fraction * fraction)) + 0.5;
    float depth = depths.Load(int3(clamp(other, 0, view_size - 1), 0));
    float3 front = view_point(other, depth) - position;
    float apart = length(front);
    float3 direction = front / apart;
    float3 back = unit(front - eye * (kThickness * apart));
    float2 span = float2(weight_up_to(max(dot(direction, eye), horizon), in_plane),
                         weight_up_to(max(dot(back, eye), horizon), in_plane));
    uint2 sectors = uint2(saturate(span / whole) * kSectors + 0.5);
    // A neighbour on the same surface is a little off the slice, which must not count as height.
    bool counts = depth > 0 && dot(direction, normal) > 0.08 && sectors.y > sectors.x;
    uint bits = counts ? (1u << sectors.y) - (1u << sectors.x) : 0u;
    float3 middle = unit(direction + (dot(back, eye) > horizon ? back : eye * horizon + across * sqrt(1 - horizon * horizon)));
    lost += count_bits(bits & ~mask) * float4(middle, 1);
    mask |= bits;
  }
  return lost * (whole / kSectors);
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  if (any(thread.xy >= uint2(view_size))) return;
  float depth = depths.Load(int3(thread.xy, 0));
  float2 pixel = thread.xy + 0.5;
  float3 position = view_point(pixel, depth);
  float3 normal = view_from_world(normals.Load(int3(thread.xy, 0)).xyz);
  float3 eye = unit(lerp(-position, float3(0, 0, -1), orthographic));
  float radius = min(reach / (inverse_focal.y * lerp(max(depth, 1e-9), 1, orthographic)), 0.5 * max(view_size.x, view_size.y));

  uint2 cell = thread.xy % 4;
  float turn = (4 * ((cell.x + cell.y) % 4) + cell.x + 0.5) / 16;
  float jitter = (4 * ((cell.x + 2 * cell.y + cell.y / 2) % 4) + cell.y + 0.5) / 16;
  float4 lost = 0;
  float total = 1e-6;
  [loop] for (int side = 0; side < 2 * kSlices && depth > 0; ++side) {
    float angle = (side + turn) * (kPi / kSlices);
    lost += trace(pixel, position, normal, eye, float2(cos(angle), sin(angle)), radius, frac(jitter + side * 0.618034), total);
  }
  result[thread.xy] = float4(world_from_view(lost.xyz), lost.w) / total;
}
