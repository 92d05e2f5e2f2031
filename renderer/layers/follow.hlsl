// Follows the ray of a listed pixel, or of one of its samples, and shades each surface that it meets.
#define MIP_BIAS mip_bias
#define BLENDS_LEVELS
#include "renderer/rays/crossing.hlsli"
#include "renderer/rays/shadow.hlsli"
#include "renderer/layers/sight.hlsli"
#include "renderer/passes/ground.hlsli"
#include "renderer/shaders/lighting.hlsli"
#include "renderer/shaders/list.hlsli"
#include "renderer/shaders/samples.hlsli"
#ifdef SKY
#include "renderer/passes/sky.hlsli"
#endif

SAMPLED<float> canvas_depth : register(CANVAS_DEPTH);
ByteAddressBuffer pixels : register(PIXELS);
ByteAddressBuffer groups : register(GROUPS);
RWBuffer<uint4> sights : register(SIGHTS);

static const uint kFrostedRays = 4;
static const float kFaintest = 1.0 / 65536;

// How far along the view axis a value of the depth buffer is.
float depth_from(float stored) {
  float range = clip_far - clip_near;
  return BY_LENS(clip_far * clip_near / max(stored * range + clip_near, 1e-30), clip_far - stored * range);
}

// Of a ray that has left the scene, in another direction than it came.
float4 far_off(Walk walk, float3 line_of_sight, float blur) {
  float3 direction = walk.ray.direction;
  float3 radiance = lobe_radiance(direction, saturate(sqrt(blur / 8)));
#ifdef SKY
  if (blur == 0) radiance = sky_at(sky_place(direction));
  return float4(exposed(radiance * walk.weight), 0);
#else
  float share = backdrop_share(direction, line_of_sight);
  return float4(exposed(radiance * walk.weight * (1 - share)), 0) + showing_background(walk.weight * share);
#endif
}

// One way through the layers.
struct Journey {
  Walk walk;
  float rays;  // For shadows, for each unit of radiance.
  float blur;    // The angle over which rough glass has spread it,
  float smear;   // and the width that this has grown to.
  float3 tint;   // Its weight as it left the first rough surface.
  float4 later;  // The light from beyond that.
  bool disperses;
  bool to_line;  // Only the canvas has lines and points, so it must not bend.
};

// Returns whether it goes on.
bool take_step(inout Journey journey, inout Sight sight, float2 pixel, float wall, float3 line_of_sight, float2 u,
               float hue) {
  Walk walk = journey.walk;
  Hit hit = trace(walk.ray, false);
  Spot spot = spot_of(hit, width_at(walk, hit.distance));
  // The rasteriser rounds corners, so its depth is a little off where a surface slants.
  float rounding = 1e-5 * wall + 0.02 * spot.launch.width / max(abs(dot(spot.launch.facing, line_of_sight)), 0.02);
  bool found = hit.part != 0 && (walk.bent || hit.distance < wall + rounding);
  float4 light = 0;
#ifdef BENDS
  if (walk.bent) walk.weight *= through_ground(walk.ray.origin, walk.ray.direction, walk.ray.start, hit.distance);
  if (!found && walk.bent) light = far_off(walk, line_of_sight, journey.blur);
  journey.smear += journey.blur * (found ? (hit.distance - walk.ray.start) / pixel_width(spot.launch.origin) : 1e4);
#endif
  if (!found && !walk.bent) sight.through += walk.weight;

  walk.weight *= left_after(walk.media, hit.distance - walk.ray.start);
  Surface s = surface_at(spot, point_at(spot, walk.ray.direction));
  Crossing crossing = cross_surface(s, spot, hit, walk.media, u, hue);
  if (journey.to_line) crossing.straight = true;
  Layers layers = share_light(s);
  lights_opaque = is(spot, kOpaque);
  float rays = found ? journey.rays * max3(walk.weight) * s.alpha : 0.0;
  float3 radiance = lit_color(s, layers, walk.bent ? pixel_at(s.position) : pixel, rays);
  if (found) {
    light.rgb = exposed(walk.weight * s.alpha * (is(spot, kUnlit) ? s.color + s.emissive : radiance));
    sight.unlit += is(spot, kUnlit) ? luminance(walk.weight) * s.alpha : 0.0;
  }
  if (journey.blur > 0) {
    journey.later += light;
  } else {
    sight.light += light;
  }

  go_on(walk, spot, hit, crossing, 1 - s.alpha, s.alpha * layers.transmitted, 0.5);
  if (found && walk.bent) {
    if (journey.blur == 0) journey.tint = walk.weight;
    journey.blur += crossing.blur;
    journey.disperses = journey.disperses || crossing.disperses;
  }
  journey.walk = walk;
  return found && max3(walk.weight) > kFaintest;
}

#define FIND_SAMPLE(n, dx, dy)                                       \
  if (by_sample == 0 || number == n) {                               \
    pixel += by_sample != 0 ? float2(dx, dy) / 16 : 0.0;             \
    stored += LOAD(canvas_depth, int2(place), n) / (by_sample != 0 ? 1 : SAMPLES); \
  }

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint index = index_of(thread);
  uint number = by_sample != 0 ? index % SAMPLES : 0;
  if (by_sample != 0) index /= SAMPLES;
  uint count = groups.Load(12);
  uint listed = pixels.Load(4 * min(index, count - 1));
  uint2 place = uint2(listed & 0xFFFF, listed >> 16);
  float2 pixel = place + 0.5;
  float stored = 0;
  EACH_SAMPLE(FIND_SAMPLE)

  Journey start = (Journey)0;
  start.walk = camera_walk(pixel);
  start.rays = exposure * (by_sample != 0 ? 32 : 128);
  start.to_line = (covered.Load(int3(place, 0)) >> kLineBits & 1u << number) != 0;
  float3 line_of_sight = start.walk.ray.direction;
  float wall = depth_from(stored) / dot(line_of_sight, view_forward);
  start.walk.ray.end = wall * 1.00001 + width_at(start.walk, wall);
  start.walk.ray.fronts = start.walk.ray.backs = kTranslucent;

  // The first journey shows whether more are needed: four through rough glass, and one for each hue through a prism.
  uint2 cell = (place + (uint2)tile_origin) & 3;
  Sight sum = (Sight)0;
  Sight sight = (Sight)0;
  Journey journey = start;
  uint journeys = index < count ? 1 : 0;
  uint hues = 1;
  uint done = 0;
  [loop] while (done < journeys) {
    float hue = hues == 1 ? 0.0 : (done + 1) % 3 - 1.0;
    // Neighbours lean opposite ways, so that the blur moves nothing.
    float pair = 8 * (done / hues) + (cell.x >> 1) + 2 * cell.y + 0.5;
    float2 u = frac(pair * float2(13.0 / 32, 0.309017) * (1 + journey.walk.layers / 4 * 2) +
                    float2(0, ((cell.x + cell.y) & 1) / 2.0));
    if (!take_step(journey, sight, pixel, wall, line_of_sight, u, hue)) {
      bool again = done == 0 && 4 * ray_steps < kTiringSteps;
      if (again && journey.disperses) hues = 3;
      if (again) journeys = hues * (journey.blur > 0 && by_sample == 0 ? kFrostedRays : 1);
      float shared_part = journey.blur > 0 ? saturate(journey.smear / 2 - 0.5) : 0.0;
      float3 colors = hues == 1 ? 1.0 : 3 * saturate(1 - abs(hue - float3(-1, 0, 1)));
      float4 weights = float4(colors, 1) / journeys;
      sum.light += (sight.light + journey.later * (1 - shared_part)) * weights;
      sum.through += sight.through * weights.rgb;
      sum.unlit += sight.unlit * weights.a;
      sum.frosted += journey.later * shared_part * weights;
      sum.tint += journey.tint * shared_part * weights.rgb;
      sight = (Sight)0;
      journey = start;
      journey.rays /= journeys;
      done += 1;
    }
    if (done >= journeys) break;  // See filtering.hlsli.
  }

  uint row = by_sample != 0 ? sample_row(place, number) : centre_row(place);
  if (index < count) {
    sights[row] = uint4(halves_of(sum.light), halves_of(float4(sum.through, sum.unlit)));
    sights[row + 1] = uint4(halves_of(sum.frosted), halves_of(float4(sum.tint, 0)));
  }
}
