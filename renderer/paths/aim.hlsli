// Aims one shadow ray from a surface: at the environment, an emissive triangle or a light. Each offers a candidate, and
// one is kept in proportion to what it would bring if nothing were in the way (Talbot, Cline and Egbert 2005).
#include "renderer/passes/sky.hlsli"
#include "renderer/paths/bounce.hlsli"
#include "renderer/paths/constants.hlsli"
#include "renderer/rays/shadow.hlsli"

Buffer<float4> sky_table : register(SKY_TABLE);

static const uint kSkyLevels = 10;
static const float kSkySide = 1024;
static const uint kMostLightsTried = 16;

// From a cell's chance to a density for each steradian.
float sky_density(float chance, float2 place) {
  return chance * square(kSkySide) / (2 * square(kPi) * max(sin(kPi * place.y), 1e-6));
}

float sky_density_at(float2 place) {
  uint2 cell = (uint2)min(place * kSkySide, kSkySide - 1);
  uint side = 1u << (kSkyLevels - 1);
  float4 quarters = sky_table.Load((side * side - 1) / 3 + (cell.y >> 1) * side + (cell.x >> 1));
  float2 row = (cell.y & 1) != 0 ? quarters.zw : quarters.xy;
  return sky_density((cell.x & 1) != 0 ? row.y : row.x, place);
}

struct Aim {
  Beam beam;      // Its illuminance is over its density.
  float density;  // 0 for a light, which no path could find by chance.
  float sunny;    // The share of it that is a sun's.
};

// A sun's light would come through glass as a spray of bright dots. When denoising, it passes straight through, as a
// light's does, and paths that glass has bent see the sky without it.
float sun_share(float3 radiance) { return saturate(1 - sun_floor / max(luminance(radiance), 1e-30)); }

Aim aim_at_sky(float2 u) {
  uint2 cell = 0;
  uint first = 0;
  float chance = 0;
  [loop] for (uint level = 0; level < kSkyLevels; ++level) {
    float4 quarters = sky_table.Load(first + (cell.y << level) + cell.x);
    float2 columns = quarters.xy + quarters.zw;
    float left = columns.x / (columns.x + columns.y);
    bool right = u.x >= left;
    float2 column = right ? quarters.yw : quarters.xz;
    float top = column.x / (column.x + column.y);
    bool2 far_half = bool2(right, u.y >= top);
    float2 cut = float2(left, top);
    u = min((u - (far_half ? cut : 0.0)) / max(far_half ? 1 - cut : cut, 1e-12), 0.9999999);
    cell = 2 * cell + (far_half ? 1 : 0);
    chance = far_half.y ? column.y : column.x;
    first = 4 * first + 1;
  }
  float2 place = (cell + u) / kSkySide;
  float3 d = float3(float2(cos(2 * kPi * (place.x - 0.5)), sin(2 * kPi * (place.x - 0.5))) * sin(kPi * place.y),
                    cos(kPi * place.y));
  float3 radiance = sky_at(place);
  Aim aim = (Aim)0;
  aim.density = sky_density(chance, place);
  aim.sunny = sun_share(radiance);
  aim.beam.illuminance = radiance / aim.density;
  aim.beam.direction =
      unit(float3(dot(environment_turn, d.xy), d.z, environment_turn.x * d.y - environment_turn.y * d.x));
  aim.beam.distance = kFarAway;
  aim.beam.shadows = true;
  return aim;
}

float emitter_density(Spot spot, float3 direction, float distance) {
  return spot.aimed_at * square(distance) / max(abs(dot(spot.launch.facing, direction)), 1e-6);
}

#ifdef EMITTERS
Aim aim_at_emitter(float3 from, float2 u) {
  uint2 range = uint2(0, emitter_count - 1);
  [loop] while (range.x < range.y) {
    uint middle = (range.x + range.y) / 2;
    range =
        asfloat(ray_frame.Load(first_emitter + middle).x) > u.x ? uint2(range.x, middle) : uint2(middle + 1, range.y);
  }
  uint4 emitter = ray_frame.Load(first_emitter + range.x);
  float before = range.x > 0 ? asfloat(ray_frame.Load(first_emitter + range.x - 1).x) : 0.0;
  float reach = sqrt(saturate((u.x - before) / max(asfloat(emitter.x) - before, 1e-12)));
  Hit hit = (Hit)0;
  hit.part = emitter.y;
  hit.leaf = ray_frame.Load(emitter.y + 1).w + 4 * emitter.z + emitter.w;
  hit.weights = reach * float2(u.y, 1 - u.y);
  Spot spot = spot_of(hit, 0);

  float3 offset = spot.launch.origin - from;
  Aim aim = (Aim)0;
  aim.beam.direction = unit(offset);
  aim.density = max(emitter_density(spot, aim.beam.direction, length(offset)), 1e-20);
  aim.beam.illuminance = sketched_emission(spot) / aim.density;
#ifdef CLEAR_PARTS
  aim.beam.illuminance *= sketched_color(spot).a;
#endif
  aim.beam.distance = length(offset) * 0.9999 - 4 * spot.launch.lift;
  aim.beam.shadows = true;
  return aim;
}
#endif

struct Choice {
  Aim aim;
  float promise;  // The kept candidate's,
  float sum;      // and all of theirs.
  float u;
};

void offer(inout Choice choice, Aim aim, Surface s) {
  float cosine = dot(s.normal, aim.beam.direction);
  bool reaches =
      dot(s.mesh_normal, aim.beam.direction) > 0 || (aim.density == 0 && (s.transmission > 0 || !aim.beam.shadows));
  float promise = reaches ? luminance(aim.beam.illuminance) * (abs(cosine) + 0.05) : 0.0;
  choice.sum += promise;
  float chance = promise / max(choice.sum, 1e-30);
  if (choice.u < chance) {
    choice.aim = aim;
    choice.promise = promise;
  }
  choice.u = choice.u < chance ? choice.u / chance : (choice.u - chance) / max(1 - chance, 1e-9);
}

// The light that the surface reflects straight from its sources. `glint` is the roughness that lights add to it.
float3 aimed_light(Surface s, Layers layers, Mixture mixture, float glint, float2 u, float pick, bool wanted) {
  Choice choice = (Choice)0;
  choice.u = pick;
  offer(choice, aim_at_sky(u), s);
#ifdef EMITTERS
  offer(choice, aim_at_emitter(s.position, u), s);
#endif
#ifdef LIGHT_TABLE
  uint tried = min(light_count, kMostLightsTried);
  [loop] for (uint i = 0; i < tried; ++i) {
    Aim aim = (Aim)0;
    float within = tried < light_count ? frac(64 * u.x + 4096 * u.y) : 0.5;
    aim.beam = beam_of(min((uint)((i + within) * light_count / tried), light_count - 1), s.position);
    aim.beam.illuminance *= (float)light_count / tried;
    offer(choice, aim, s);
  }
#endif
  Aim aim = choice.aim;
  Beam beam = aim.beam;
  float3 toward = toward_disc(beam, u);
  float weight = choice.sum / max(choice.promise, 1e-30);
  if (aim.density > 0) {
    weight *= weight_against(aim.density, density_of(mixture, s, beam.direction));
    layers.transmitted = 0;  // The path itself goes that way.
  } else {
    beam.spread = sqrt(square(beam.spread) + square(3 * glint));
  }
  float3 radiance = scatter_beam(s, layers, beam) * weight;
  wanted = wanted && choice.promise > 0 && max3(radiance) > 0;

  Ray ray = shadow_ray(s.launch, s.mesh_normal, toward, beam.distance);
  if (!wanted || !beam.shadows) ray.end = 0;
  Passage passage = passage_along(ray, s.launch.width);
  return wanted ? radiance * passage.share * (passage.bent && aim.density > 0 ? aim.sunny : 1.0) : 0.0;
}
