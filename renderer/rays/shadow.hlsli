// How much light gets along a straight line, and how much of a light a point can see.
#include "renderer/materials/lobes/lobe.hlsli"
#include "renderer/rays/sketch.hlsli"
#include "renderer/shaders/lights.hlsli"

static const uint kMostLayers = 256;  // That one ray meets. One at which it bends counts as four.

struct Passage {
  float3 share;
  float distance;  // To the last thing that took some.
  bool bent;  // It crossed something that would really have turned it aside.
};

// A ray with no length is not traced.
Passage passage_along(Ray ray, float width) {
  Passage passage;
  passage.share = 1;
  passage.distance = 0;
  passage.bent = false;
#ifdef CLEAR_PARTS
  // Entering a volume takes its absorption over the way so far, and leaving it gives back more.
  float3 depth = 0;
  float3 inside = 0;
  uint layers = 0;
  [loop] while (layers < kMostLayers) {
    Hit hit = trace(ray, true);
    Spot spot = spot_of(hit, width);
    float4 color = sketched_color(spot);
    float3 absorption = is(spot, kVolume) ? absorption_of(spot.material) * (hit.front ? 1.0 : -1.0) : 0.0;
    if (hit.part != 0) {
      passage.share *= is(spot, kClear) ? passing(spot, color, ray.direction) : 0.0;
      passage.distance = hit.distance;
      passage.bent = passage.bent || (!is(spot, kStraight) && color.a > 0);
      depth -= absorption * hit.distance;
      inside += absorption;
    }
    ray = beyond(ray, hit);
    layers = hit.part == 0 || max3(passage.share) < 1e-3 || ray_steps > 2 * kTiringSteps ? kMostLayers : layers + 1;
    if (layers >= kMostLayers) break;  // See filtering.hlsli.
  }
  passage.share *= exp(-max(depth + (ray.end < kFarAway / 2 ? max(inside, 0) * ray.end : 0.0), 0));
#else
  Hit hit = trace(ray, true);
  if (hit.part != 0) passage.share = 0;
  passage.distance = hit.distance;
#endif
  return passage;
}

// Near the edge of a curved mesh's own shadow, a ray that its smooth normal allows dives under the triangle. It must
// not meet the faces through which it comes out again, or the edge would show every triangle.
Ray shadow_ray(Launch launch, float3 normal, float3 direction, float distance) {
  Ray ray = ray_from(launch, direction);
  ray.end = distance - 2 * ray.slack;
  float leaving = dot(launch.facing, direction);
  bool dives = leaving * dot(normal, launch.facing) * dot(normal, direction) < 0;
  if (dives && leaving < 0) ray.backs = 0;
  if (dives && leaving > 0) ray.fronts = 0;
  return ray;
}

// Towards a point of the light's disc, which is given as a share of its area and of the way round.
float3 toward_disc(Beam beam, float2 u) {
  return unit(mul(float3(on_sphere(0, u.y).xy * (beam.spread * sqrt(u.x)), 1), frame_around(beam.direction)));
}

// The places of the standard four samples in a pixel.
float2 sample_offset(uint number) {
  float2 offset = (number & 1) != 0 ? float2(6, -2) : float2(-2, -6);
  return offset * ((number & 2) != 0 ? -1.0 : 1.0) / 16;
}

static float3 last_share = 1;  // It stands in once a thread is tired.

// A few probes spread over the pixel and the light, half of them on its rim. Only where they disagree do more rays
// follow. Part of a pixel's surface may then lie behind a wall and in other light, so a ray towards the eye first tells
// whether each place is seen. `pixel` is in the whole picture, and `rays` about the most that the answer is worth.
float3 unshadowed(Beam beam, Launch launch, float3 normal, float2 pixel, float rays) {
  static const float kNarrow = 0.03;
  bool tired = ray_steps > kTiringSteps;
  uint most = 2 * ray_steps > kTiringSteps ? 1 : (uint)clamp(rays, 1, (float)most_shadow_rays);
  bool spreads = pixel_rays > 1 && any(launch.dx != 0) && most >= 4;
  uint probes = min(beam.spread > kNarrow ? 16 : (beam.spread > 0 || spreads ? 4 : 1), most);
  uint looks = spreads ? 4 : 0;
  uint more = min(beam.spread > 0 ? 4 * probes : looks, most);
  float noise = frac(52.9829189 * frac(dot(pixel, float2(0.06711056, 0.00583715))));  // Jimenez 2014.
  float3 toward_eye = BY_LENS(-unit(launch.origin), -view_forward);
  float near_by = 2 * (length(launch.dx) + length(launch.dy));

  float4 sum = 0;
  float4 seen = 1;
  float2 range = float2(1, 0);
  uint count = rays > 0 && beam.shadows && !tired ? probes : 0;
  uint done = 0;
  [loop] while (done < count) {
    bool probing = done < probes;
    bool looking = !probing && done < probes + looks;
    float4 place = (done & 3) == uint4(0, 1, 2, 3) ? 1.0 : 0.0;
    float area = probing ? min(2.0 * done / probes, 1) : (done - probes - looks + 0.5) / more;
    float2 offset = spreads ? sample_offset(done) : 0.0;
    Launch from = launch;
    from.origin += launch.dx * offset.x + launch.dy * offset.y;
    float3 direction = looking ? toward_eye : toward_disc(beam, float2(area, noise + done * 0.618034));
    float3 share =
        passage_along(shadow_ray(from, normal, direction, looking ? near_by : beam.distance), launch.width).share;

    if (looking) seen = place > 0 ? max3(share) + 1e-7 : seen;
    sum = looking || done == probes ? 0.0 : sum;
    sum += looking ? 0.0 : float4(share, 1) * dot(seen, place);
    range = float2(min(range.x, luminance(share)), max(range.y, luminance(share)));
    done += 1;
    if (done == probes && range.y - range.x > 0.05) count += looks + more;
    if (done >= count) break;  // See filtering.hlsli.
  }
  if (done > 0) last_share = sum.rgb / sum.a;
  return beam.shadows ? last_share : 1.0;
}
