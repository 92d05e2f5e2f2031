// Follows a ray through glass and blended surfaces. Both qualities cross them in this one way.
#include "renderer/rays/ray_surface.hlsli"
#include "renderer/materials/brdf.hlsli"
#include "renderer/rays/shadow.hlsli"

// The volumes that a ray is in, by their materials: the one that it entered last, and the one before. 0 is air.
struct Media {
  uint inner;
  uint outer;
};

struct Walk {
  Ray ray;
  Media media;
  float3 weight;
  float width;   // Of its cone at the ray's origin,
  float spread;  // and how fast that grows.
  uint layers;  // As kMostLayers counts them.
  bool bent;
};

Walk camera_walk(float2 pixel) {
  Walk walk = (Walk)0;
  walk.ray = camera_ray(pixel);
  walk.weight = 1;
  walk.width = inverse_focal.y * orthographic;
  walk.spread = inverse_focal.y * (1 - orthographic) * dot(walk.ray.direction, view_forward);
  return walk;
}

float width_at(Walk walk, float distance) { return walk.width + walk.spread * distance; }

float3 left_after(Media media, float distance) {
#ifdef VOLUME
  return media.inner != 0 ? exp(-absorption_of(media.inner) * distance) : 1.0;
#else
  return 1;
#endif
}

// `hue` is -1 for red, 0 for green and 1 for blue. Dispersion is 20 over the Abbe number.
float refractive_index(uint material, float hue) {
  float index = hit_ior(material);
  return material != 0 ? max(index + hue * (index - 1) * 0.025 * hit_dispersion(material), 1) : 1.0;
}

// Where the light that a surface transmits comes from.
struct Crossing {
  float3 direction;
  float3 shift;  // Of the ray's origin.
  Media media;
  float blur;  // About the angle over which such directions spread.
  bool straight;
  bool disperses;
};

static const float kSmoothEnough = 0.07;  // A roughness, as in needs.cpp.

// A normal that leans away from the eye is turned just far enough to face it.
float3 facing_eye(float3 normal, float3 eye) { return unit(normal + eye * max(0.01 - dot(normal, eye), 0)); }

#ifdef VOLUME

// Returns the index on this side over that on the other.
float enter_or_leave(inout Media media, uint material, Hit hit, float hue) {
  float own = refractive_index(material, hue);
  float inner = refractive_index(media.inner, hue);
  float outer = refractive_index(media.outer, hue);
  // A drink is often modelled a little into its glass. The glass's face within the drink is then no face at all.
  bool overlapped = !hit.front && media.outer == material && media.inner != material;
  Media next;
  next.inner = hit.front ? material : (overlapped ? media.inner : media.outer);
  next.outer = hit.front ? (hit.leaves_volume ? media.outer : media.inner) : 0;
  media = next;
  return hit.front ? inner / own : (overlapped ? 1.0 : own / outer);
}

// The material's reflectance is for light that comes from air. Towards a lower index, Schlick's formula takes the
// angle on the far side. What is wholly reflected counts as transmitted, so that one ray can follow it.
void reflect_between(inout Surface s, float ratio, float far_cosine2) {
  float head_on = square((ratio - 1) / (ratio + 1));
  s.dielectric = min(s.dielectric * head_on / max(square((s.ior - 1) / (s.ior + 1)), 1e-8), 1);
  s.specular *= saturate(1000 * head_on);
  if (ratio > 1) {
    s.dielectric = far_cosine2 > 0 ? lerp(s.dielectric, s.specular, schlick_weight(sqrt(saturate(far_cosine2)))) : 0.0;
    s.specular = max3(s.dielectric);
  }
  s.f0 = lerp(s.dielectric, s.metal, s.metallic);
  s.f90 = lerp(s.specular, 1, s.metallic);
  // Light crosses the surface twice, and takes its colour once.
  float3 color = max(s.metal, 1e-4);
  s.attenuation = far_cosine2 > 0 ? rsqrt(color) : 1 / color;
}

#endif

// It changes the surface to suit the media on its two sides, so it comes before share_light().
Crossing cross_surface(inout Surface s, Spot spot, Hit hit, Media media, float2 u, float hue) {
  Crossing crossing = (Crossing)0;
  crossing.direction = -s.eye;
  crossing.media = media;
  crossing.straight = true;
#ifdef TRANSMISSION
  float3 face = spot.launch.facing * (hit.front ? 1.0 : -1.0);
  float3 normal = facing_eye(s.normal, s.eye);
  float alpha = sqrt(s.spread.alpha2);
  bool rough = alpha > square(kSmoothEnough) && !is(spot, kStraight) && s.transmission > 0;
  if (rough) {
    ThinGlassLobe lobe = thin_glass_lobe(normal, alpha, s.ior);
    crossing.direction = kept_above(thin_glass_sample(lobe, s.eye, u), -face);
    crossing.blur = 2 * lobe.reflection.alpha;
    crossing.straight = false;
  }
#ifdef VOLUME
  crossing.disperses = hit_dispersion(spot.material) > 0;
  if (is(spot, kSlab)) {
    float3 within = unit(refract(-s.eye, normal, 1 / refractive_index(spot.material, hue))) * s.thickness;
    crossing.shift = within - s.eye * (dot(within, face) / max(dot(s.eye, face), 0.01));
    crossing.straight = false;
  }
  if (is(spot, kVolume)) {
    Media next = media;
    float ratio = enter_or_leave(next, spot.material, hit, hue);
    float3 facet = rough ? visible_facet(with_grain(ggx_lobe(normal, alpha)), s.eye, u) : normal;
    float cosine = dot(facet, s.eye);
    float far_cosine2 = 1 - square(ratio) * (1 - square(cosine));
    float3 refracted = facet * (ratio * cosine - sqrt(saturate(far_cosine2))) - s.eye * ratio;
    crossing.direction = far_cosine2 > 0 ? kept_above(refracted, -face) : kept_above(reflect(-s.eye, facet), face);
    if (far_cosine2 > 0) crossing.media = next;
    crossing.blur = rough ? 1.5 * alpha * abs(1 - ratio) : 0.0;
    crossing.straight = false;
    reflect_between(s, ratio, far_cosine2);
  }
#endif
#endif
  return crossing;
}

// Takes the walk past the surface. `missed` is the light that goes by it, and `crossed` what goes through it. Where
// those part ways, `choice` picks one.
void go_on(inout Walk walk, Spot spot, Hit hit, Crossing crossing, float missed, float3 crossed, float choice) {
  float3 both = missed + crossed;
  float chance = max3(crossed) / max(missed + max3(crossed), 1e-12);
  bool bends = !crossing.straight && choice < chance;
  walk.weight *= crossing.straight ? both : (bends ? crossed / max(chance, 1e-12) : missed / max(1 - chance, 1e-12));
  walk.ray = beyond(walk.ray, hit);
  if (bends) {
    uint culls = walk.ray.culls;
    spot.launch.origin += crossing.shift;
    walk.ray = ray_from(spot.launch, crossing.direction);
    walk.ray.culls = culls;
    walk.media = crossing.media;
    walk.width = spot.launch.width;
    walk.spread += crossing.blur / 4;
    walk.bent = true;
  }
  // Beyond the limit it meets only what is opaque, so that the light which is left is not lost.
  walk.layers += bends ? 4 : 1;
  if (walk.layers >= kMostLayers) walk.ray.fronts = walk.ray.backs = walk.ray.fronts & kOpaque;
  if (walk.layers >= 2 * kMostLayers) walk.weight = 0;
}

// With no skybox, the background is taken to be a backdrop that hangs behind the scene. A ray that glass has turned far
// aside misses it and sees the environment, which is what gives a clear glass its outline.
float backdrop_share(float3 direction, float3 line_of_sight) {
  return smoothstep(0.6, 0.95, dot(direction, line_of_sight));
}
