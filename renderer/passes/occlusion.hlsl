// Traces four rays from the surface in each texel: three towards parts of the sky, and one from its specular lobe. Each
// texel of a 4x4 block takes its own sixteenth of the directions, which occlusion_blur.hlsl then averages.
#define NEAREST_TEXELS
#include "renderer/materials/lobes/ggx.hlsli"
#include "renderer/rays/sketch.hlsli"
#include "renderer/shaders/environment.hlsli"

cbuffer Occlusion : register(b1) {
  float3 toward_sun;
  uint receivers;
  float3 sun;
  float mean_luminance;
};

Buffer<float4> sky_parts : register(SKY_PARTS);  // Two rows for each SkyPart.

RWTexture2D<float> depth_result : register(DEPTH_RESULT);
RWTexture2D<float4> normal_result : register(NORMAL_RESULT);
// For each lobe, the exposed light that obstacles would send if nothing hid them, and the share that they fill.
RWTexture2D<float4> diffuse_result : register(DIFFUSE_RESULT);
RWTexture2D<float4> specular_result : register(SPECULAR_RESULT);
// The environment's light that is blocked, all of it, the part of the obstacles' that they emit, and their albedo.
RWTexture2D<float4> sums_result : register(SUMS_RESULT);
// The weights of the diffuse lobe and of the specular one, and then that one's light that is blocked, and all of it.
RWTexture2D<float4> totals_result : register(TOTALS_RESULT);

static const uint kDiffuseRays = 3;
static const uint kMostLayers = 8;

Hit find_receiver(float2 pixel, out Ray ray) {
  ray = camera_ray(pixel);
  ray.fronts = ray.backs = receivers;
  if (any(pixel > area_end)) ray.end = 0;
#ifdef CLEAR_PARTS
  Hit hit = (Hit)0;
  uint layers = 0;
  [loop] while (layers < kMostLayers) {
    hit = trace(ray, false);
    float share = sketched_color(spot_of(hit, pixel_width(ray.direction * hit.distance))).a;
    ray = beyond(ray, hit);
    layers = hit.part == 0 || share > 0.2 ? kMostLayers : layers + 1;
    if (layers >= kMostLayers) break;  // See filtering.hlsli.
  }
  return hit;
#else
  return trace(ray, false);
#endif
}

float roughness_of(Spot spot) {
  bool glossy = last_row_of(spot.material).w != 0;
  float4 texel = sketch_tap(spot, glossy ? SPECULAR_GLOSSINESS_SLOT : METALLIC_ROUGHNESS_SLOT, false);
  return saturate(glossy ? 1 - hit_glossiness(spot.material) * texel.a : hit_roughness(spot.material) * texel.g);
}

struct Obstacle {
  float3 passed;
  float3 albedo;
  float3 emitted;
  float3 reflected;
};

// The surface that the rays leave.
struct Receiver {
  float3 normal;
  float3 radiance;  // If nothing hid it.
};

float3 irradiance_at(float3 normal) {
  return diffuse_radiance(normal) + sun * (saturate(dot(normal, toward_sun)) / kPi);
}

Obstacle obstacle_at(Spot spot, Hit hit, Ray ray, Receiver receiver) {
  float4 color = sketched_color(spot);
  Obstacle obstacle = (Obstacle)0;
  obstacle.albedo = is(spot, kUnlit) ? 0.0 : saturate(color.rgb);
  obstacle.emitted = sketched_emission(spot) + (is(spot, kUnlit) ? color.rgb : 0.0);
#ifdef CLEAR_PARTS
  obstacle.passed = passing(spot, color, ray.direction);
  obstacle.albedo *= 1 - max3(obstacle.passed);
  obstacle.emitted *= color.a;
  if (is(spot, kVolume) && !hit.front)
    obstacle.passed *= exp(-absorption_of(spot.material) * (hit.distance - ray.start));
#endif
  // The more that it faces the receiver, the more of its light comes from there: at most half, as that has an end.
  float3 normal = spot.launch.facing * (hit.front ? 1.0 : -1.0);
  float facing = (1 - dot(normal, receiver.normal)) / 2;
  float3 from_sky = irradiance_at(unit(normal + receiver.normal * (0.99 * facing)));
  obstacle.reflected = obstacle.albedo * lerp(from_sky, receiver.radiance, facing / 2);
  return obstacle;
}

// How bright the sky is that way, over its mean.
float brightness_at(float3 direction) {
  return min(luminance(tile_radiance(specular_tile(2), octahedral(direction))) / max(mean_luminance, 1e-30), 1000);
}

// One of a texel's rays, and what it counts for.
struct Feeler {
  float3 direction;
  float2 weights;  // In the diffuse lobe and in the specular one.
  float brightness;
};

// Every ray counts for the specular lobe, by the balance heuristic: its own finds a mirror's obstacles, and the others
// find what hides a lamp from a highlight's long tail.
float specular_weight(float own_density, float parts_density) {
  return own_density / (own_density + kDiffuseRays * parts_density);
}

Feeler toward_part(uint number, StretchedGgxLobe lobe, float3 eye) {
  float4 part = sky_parts.Load(2 * number);
  float2 brightness = sky_parts.Load(2 * number + 1).xy;
  float cosine = dot(part.xyz, lobe.frame[2]);
  Feeler feeler;
  feeler.direction = cosine < 0 ? -part.xyz : part.xyz;
  feeler.weights.x = abs(cosine) * part.w * 16 / kPi;
  feeler.weights.y = specular_weight(stretched_ggx_pdf(lobe, eye, feeler.direction), 1 / (16 * kDiffuseRays * part.w));
  feeler.brightness = min(cosine < 0 ? brightness.y : brightness.x, 1000);
  return feeler;
}

Feeler along_reflection(float rank, StretchedGgxLobe lobe, float3 eye) {
  Feeler feeler;
  feeler.direction = stretched_ggx_sample(lobe, eye, float2(rank / 16, frac(rank * 0.618034)));
  feeler.brightness = brightness_at(feeler.direction);
  float parts_density = (2 + feeler.brightness + brightness_at(-feeler.direction)) / (8 * kPi);
  feeler.weights = float2(0, specular_weight(stretched_ggx_pdf(lobe, eye, feeler.direction), parts_density));
  return feeler;
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 texel = pixel_of(in_blocks(thread));
  Ray sight;
  Hit found = find_receiver(texel + 0.5, sight);
  Spot spot = spot_of(found, pixel_width(sight.direction * found.distance));
  Launch launch = spot.launch;
  float side = found.front ? 1.0 : -1.0;
  float3 normal = unit(mul(spot.weights, normals_of(spot))) * side;
  float roughness = roughness_of(spot);
  Receiver receiver;
  receiver.normal = normal;
  receiver.radiance = saturate(sketched_color(spot).rgb) * irradiance_at(normal);
  StretchedGgxLobe lobe = with_grain(ggx_lobe(normal, square(roughness)));
  float3 eye = unit(-sight.direction + normal * max(0.01 + dot(normal, sight.direction), 0));

  // In Bayer's order, so that a few neighbours are well spread too.
  uint mixed = texel.x ^ texel.y;
  uint rank = (mixed & 1) * 8 + (texel.y & 1) * 4 + (mixed & 2) + (texel.y & 2) / 2;

  float4 diffuse = 0;
  float4 specular = 0;
  float4 sums = 0;
  float4 totals = 0;
  Feeler feeler = along_reflection(rank + 0.5, lobe, eye);
  Ray ray = sight;
  float3 left = 0;  // Of the ray that is being followed.
  uint layers = 0;
  uint index = found.part != 0 ? 0 : kDiffuseRays + 1;
  [loop] while (index <= kDiffuseRays) {
    if (layers == 0) {
      if (index > 0) feeler = toward_part(16 * (index - 1) + rank, lobe, eye);
      ray = ray_from(launch, kept_above(feeler.direction, launch.facing * side));
      left = 1;
      sums.y += feeler.weights.x * feeler.brightness;
      totals += float4(feeler.weights, 0, feeler.weights.y * feeler.brightness);
    }
    Hit hit = trace(ray, true);  // The first that is found is nearly always the nearest.
    Obstacle obstacle = obstacle_at(spot_of(hit, launch.width + 0.1 * hit.distance), hit, ray, receiver);
    float4 light = 0;
    if (hit.part != 0) {
      light.rgb = exposed(left * (obstacle.emitted + obstacle.reflected));
      sums.zw +=
          float2(luminance(exposed(left * obstacle.emitted)), luminance(left * obstacle.albedo)) * feeler.weights.x;
      left *= obstacle.passed;
    }
    ray = beyond(ray, hit);
    layers = hit.part == 0 || max3(left) < 0.02 || layers == kMostLayers ? 0 : layers + 1;
    if (layers == 0) {
      // Of what glass has tinted, the grey part counts as open sky, and the rest as emitted.
      float grey = min(min(left.r, left.g), left.b);
      float3 tinted = exposed((left - grey) * (feeler.brightness * mean_luminance));
      light += float4(tinted, 1 - grey);
      sums.z += luminance(tinted) * feeler.weights.x;
    }
    diffuse += light * feeler.weights.x;
    specular += light * feeler.weights.y;
    sums.x += light.a * feeler.brightness * feeler.weights.x;
    totals.z += light.a * feeler.brightness * feeler.weights.y;
    if (layers == 0) index += 1;
    if (index > kDiffuseRays) break;  // See filtering.hlsli.
  }

  if (all(texel < uint2(area_end))) {
    depth_result[texel] = found.part != 0 ? dot(launch.origin, view_forward) : 0.0;
    normal_result[texel] = float4(found.part != 0 ? normal : 0.0, 0);
    diffuse_result[texel] = min(diffuse, kLargestHalf);
    specular_result[texel] = min(specular, kLargestHalf);
    sums_result[texel] = min(sums, kLargestHalf);
    totals_result[texel] = totals;
  }
}
