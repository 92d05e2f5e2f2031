// Shades the items of one bin, a thread each, as the rasteriser would have had them shaded: at the pixel's centre.
#define MIP_BIAS mip_bias
#include "renderer/materials/mesh_triangle.hlsli"
#include "renderer/shaders/lighting.hlsli"
#include "renderer/visibility/band.hlsli"

ByteAddressBuffer starts : register(STARTS);
Buffer<uint4> items : register(ITEMS);
RWBuffer<float4> colors : register(COLORS);

#define ADD_OFFSET(n, dx, dy) sum += (samples & 1u << n) != 0 ? float3(dx, dy, 16) : float3(0, 0, 0);

// From the pixel's centre.
float2 middle_of(uint samples) {
  float3 sum = float3(0, 0, 1e-6);
  EACH_SAMPLE(ADD_OFFSET)
  return sum.xy / sum.z;
}

float sum_of(float3 v) { return v.x + v.y + v.z; }

MeshPoint point_in(Triangle t, float2 pixel, uint samples) {
  // The corners as seen along the pixel's ray. The area opposite each is its weight, and is linear in the pixel.
  float2 ray = (pixel - principal) * inverse_focal;
  float3 depths = BY_LENS(mul(t.positions, view_forward), 1);
  float3 x = mul(t.positions, view_right) - ray.x * depths;
  float3 y = -mul(t.positions, view_up) - ray.y * depths;
  float3 scale = 1 / max(max3(abs(x) + abs(y)), 1e-30);
  x *= scale;
  y *= scale;
  float3 areas = cross(x, y);
  float3 across = cross(y, depths * scale) * inverse_focal.x;
  float3 down = cross(depths * scale, x) * inverse_focal.y;

  float2 offset = middle_of(samples);
  float3 inner_areas = areas + offset.x * across + offset.y * down;
  float3 inner = max(inner_areas * (sum_of(inner_areas) < 0 ? -1.0 : 1.0), 1e-30);
  inner /= sum_of(inner);

  // The centre is no place to shade if it is near the triangle's horizon, or if that is seen so nearly edge on that
  // only rounding gave it a sample.
  float whole = sum_of(areas);
  bool sound = whole * sum_of(inner_areas) > square(sum_of(inner_areas)) / 2 &&
               sum_of(abs(inner_areas)) < 4 * abs(sum_of(inner_areas));
  whole = sound ? whole : sum_of(inner_areas);
  float inverse = (whole < 0 ? -1.0 : 1.0) / max(abs(whole), 1e-9);
  float3 weights = sound ? areas * inverse : inner;

  Footprint footprint;
  footprint.dx = (across - weights * sum_of(across)) * inverse;
  footprint.dy = (down - weights * sum_of(down)) * inverse;
  float3 eye = -unit(world_from_view(float3(ray * float2(1, -1) * (1 - orthographic), 1)));
  MeshPoint p = point_on(t, weights, footprint, eye);
#if SAMPLES > 1
  p.normal = kept_inside(mul(weights, t.normals), mul(inner, t.normals)) * p.side;
  p.color = color_on(t, inner);
#endif
  float whole_pixel = samples == (1u << SAMPLES) - 1 ? 1.0 : 0.0;
  p.launch.origin = mul(inner, t.positions);
  p.launch.facing = t.facing;
  p.launch.dx = mul(footprint.dx, t.positions) * whole_pixel;
  p.launch.dy = mul(footprint.dy, t.positions) * whole_pixel;
  p.launch.width = pixel_width(p.launch.origin);
  p.launch.lift = lift_for(dot(inner, t.magnitudes) + baked_reach, p.launch.width);
  return p;
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 span = starts.Load2(bin_start_at(bin) + 12);
  uint index = index_of(thread);
  uint4 item = items.Load(span.x + min(index, span.y - 1));
  uint2 place = uint2(item.x & 0xFFFF, item.x >> 16);
  float2 pixel = band_corner + place + 0.5;

  Triangle t = load_triangle(item.y - 1, item.z);
  MeshPoint p = point_in(t, pixel, item.w);
#ifdef UNLIT
  float4 color = float4(unlit_color(t.material, p).rgb, -(float)item.w);
#else
  Surface s = read_surface(t.material, p);
  float4 color = float4(lit_color(s, share_light(s), pixel, kAllRays), item.w);
#endif
  if (index < span.y) colors[color_at(place, item.w)] = color;
}
