// The path tracer. A thread traces its pixel's paths one after another in a single loop, so that none waits for the
// longest path of its neighbours.
//
// The line of sight does not choose between reflection and transmission. At each surface that lets some through, a
// reflected path branches off, and the line of sight resumes when that ends. So alpha and blending have no noise.
#define PATHS
#define MIP_BIAS mip_bias
#include "renderer/paths/aim.hlsli"
#include "renderer/paths/sequence.hlsli"
#include "renderer/paths/sums.hlsli"
#include "renderer/passes/ground.hlsli"

// Of the numbers that are drawn at each surface.
static const uint kAiming = 0;
static const uint kReflecting = 1;
static const uint kChoosing = 2;
static const uint kCrossing = 3;
static const uint kUses = 4;

static const uint kMostSurfaces = 1024;  // For one path and all its branches.

struct Path {
  Walk walk;
  uint bounce;    // 0 on the line of sight.
  float density;  // Of the last bounce's direction. 0 if nothing could have been aimed at along it.
  float glint;    // The roughness that lights get, so that no mirror throws them about as bright dots.
  float faint;    // Below this weight it may be ended early.
  float hue;      // As refractive_index() takes it. 2 until dispersion has made it choose.
  bool noisy;
  bool alive;
};

// One of a pixel's paths, with its branches.
struct Tally {
  Draws draws;
  uint surfaces;
  float3 line_of_sight;
  float4 noisy;
  float4 clean;
};

Path start_path(uint2 pixel, inout Tally tally, uint number) {
  tally = (Tally)0;
  ray_steps = 0;
  tally.draws = draws_for(pixel + (uint2)tile_origin, number);
  Path path = (Path)0;
  path.walk = camera_walk(pixel + draw(tally.draws, 0));
#ifdef LENS
  Ray ray = path.walk.ray;
  float2 u = draw(tally.draws, 1);
  path.walk.ray.origin = world_from_view(float3(on_sphere(0, u.y).xy * (lens_radius * sqrt(u.x)), 0));
  path.walk.ray.direction = unit(ray.direction * (focus / dot(ray.direction, view_forward)) - path.walk.ray.origin);
#endif
  path.faint = 0.02;
  path.hue = 2;
  path.alive = true;
  tally.line_of_sight = path.walk.ray.direction;
  return path;
}

// From 0 where a thing at this depth is in focus, to 1 where it is blurred over a few pixels.
float blur_at(float depth) {
#ifdef LENS
  return saturate(lens_radius * abs(1 / focus - 1 / depth) / inverse_focal.y - 0.5);
#else
  return 0;
#endif
}

// `limited` light is of the kind that comes as rare bright dots.
void add_light(inout Tally tally, float4 light, bool noisy, bool limited) {
  light.rgb = max(light.rgb, 0);
  if (limited) light.rgb *= min(brightest / max(max3(light.rgb), 1e-20), 1);
  if (noisy) {
    tally.noisy += light;
  } else {
    tally.clean += light;
  }
}

bool is_rare(Path path) { return path.bounce > 1 || (path.noisy && path.walk.bent); }

void leave_scene(Path path, inout Tally tally, inout Sums sums) {
  Walk walk = path.walk;
  float2 place = sky_place(walk.ray.direction);
  float3 radiance = sky_at(place);
  if (path.density > 0) radiance *= weight_against(path.density, sky_density_at(place));
  if (path.bounce > 0 && walk.bent) radiance *= 1 - sun_share(radiance);
  float open = walk.bent ? backdrop_share(walk.ray.direction, tally.line_of_sight) : 1.0;
  if (path.bounce > 0 || skybox != 0) open = 0;
  bool noisy = path.noisy || blur_at(kFarAway) > 0;
  float4 light = float4(radiance * walk.weight * ((1 - open) * exposure), 0) + showing_background(walk.weight * open);
  add_light(tally, light, noisy, is_rare(path));
  if (noisy && path.bounce == 0) sums.albedo.rgb += 0.5 * walk.weight;
}

void finish_path(Tally tally, inout Sums sums) {
  sums.noisy += tally.noisy;
  sums.clean += tally.clean;
  sums.curved.rgb += compress(tally.clean.rgb);
  sums.albedo.a += luminance(tally.noisy.rgb) * (2 * (uint)sums.counts.x < paths ? 1.0 : -1.0);
  sums.counts.x += 1;
}

// Many paths cover the pixel, so its spread of normals is kept for lights alone.
Surface path_surface(Spot spot, float3 direction, out float glint) {
  MeshPoint p = point_at(spot, direction);
  glint = min(sqrt(dot(p.normal_dx, p.normal_dx) + dot(p.normal_dy, p.normal_dy)) / 4, 0.1);
  p.normal_dx = p.normal_dy = 0;
  Surface s = surface_at(spot, p);
  s.normal = facing_eye(s.normal, s.eye);
  s.n_dot_v = saturate(dot(s.normal, s.eye));
  s.roughness = sqrt(sqrt(s.spread.alpha2));
#ifdef CLEARCOAT
  s.coat_normal = facing_eye(s.coat_normal, s.eye);
  s.coat_roughness = sqrt(sqrt(s.coat_spread.alpha2));
#endif
  return s;
}

void note_guides(Path path, Surface s, float3 albedo, bool unlit, inout Sums sums) {
  float depth = dot(s.position, view_forward);
  float blur = path.noisy ? 1.0 : blur_at(depth);
  float3 weight = path.walk.weight * s.alpha;
  float opaque = luminance(weight * saturate(0.05 + 1 - s.transmission));
  sums.albedo.rgb += weight * lerp(albedo, 0.5 * (1 - s.transmission), blur);
  sums.curved.a += unlit ? luminance(weight) : 0.0;
  if (path.noisy) return;
  sums.guide += float4(s.normal * (1 - blur), depth) * opaque;
  sums.counts.y += opaque;
}

Path reflected(Path path, Surface s, Spot spot, Hit hit, Layers layers, Mixture mixture, float2 u) {
  float3 direction = sample_of(mixture, s, u);
  float density = density_of(mixture, s, direction);
  layers.transmitted = 0;
  Path next = path;
  next.walk.weight *= density > 0 ? scatter(s, layers, direction) * (s.alpha / density) : 0.0;
  next.walk.ray = ray_from(spot.launch, kept_above(direction, spot.launch.facing * (hit.front ? 1.0 : -1.0)));
  next.walk.width = spot.launch.width;
  float width = min(rsqrt(max(density, 1)), 1);  // About the angle that the lobe covers.
  next.walk.spread += width / 16;
  next.walk.bent = false;
  next.bounce += 1;
  next.walk.layers = 0;
  next.density = dot(direction, s.mesh_normal) > 0 ? density : 0.0;
  next.glint = max(path.glint, width / 4);
  next.noisy = true;
  return next;
}

// Takes the path past a surface. The line of sight waits in `pending`.
void meet_surface(inout Path path, inout Path pending, Hit hit, inout Tally tally, inout Sums sums) {
  uint use = kUses * ++tally.surfaces;
  float2 choices = draw(tally.draws, use + kChoosing);
  float3 direction = path.walk.ray.direction;
  Spot spot = spot_of(hit, width_at(path.walk, hit.distance));
  path.walk.weight *= left_after(path.walk.media, hit.distance - path.walk.ray.start);
  float glint;
  Surface s = path_surface(spot, direction, glint);

  Path onward = path;
#ifdef DISPERSION
  if (path.hue == 2 && hit_dispersion(spot.material) > 0) {
    onward.hue = floor(3 * draw(tally.draws, 2).x) - 1;
    onward.walk.weight *= 3 * saturate(1 - abs(onward.hue - float3(-1, 0, 1)));
    onward.noisy = true;
  }
#endif
  Crossing crossing = cross_surface(s, spot, hit, path.walk.media, draw(tally.draws, use + kCrossing),
                                    onward.hue == 2 ? 0.0 : onward.hue);
  Layers layers = share_light(s);
  bool unlit = is(spot, kUnlit);
  float3 albedo = unlit ? 0.0 : albedo_of(layers);
  if (path.bounce == 0) note_guides(path, s, albedo, unlit, sums);

  float3 weight = path.walk.weight * (s.alpha * exposure);
  float3 emitted = s.emissive * layers.under_coat;
  if (path.density > 0) emitted *= weight_against(path.density, emitter_density(spot, direction, hit.distance));
  add_light(tally, float4(weight * (emitted + (unlit ? s.color : 0.0)), 0),
            path.noisy || blur_at(dot(s.position, view_forward)) > 0, is_rare(path));

  // Deep among layers, or late in a long path, only a few surfaces are lit, and stand for the rest.
  float lit = min(1, 16.0 / max(path.walk.layers, 1)) * exp2(-(float)(4 * ray_steps / kTiringSteps));
  bool reflects = path.bounce <= bounces && !unlit && s.alpha > 0 && frac(256 * choices.y) < lit;
  path.walk.weight /= max(lit, 1e-20);
  Mixture mixture = mixture_of(s, layers);
  float3 aimed =
      aimed_light(s, layers, mixture, max(glint, path.glint), draw(tally.draws, use + kAiming), choices.x, reflects);
  add_light(tally, float4(path.walk.weight * aimed * (s.alpha * exposure), 0), true, path.bounce > 0);

  Path branch = reflected(path, s, spot, hit, layers, mixture, draw(tally.draws, use + kReflecting));
  go_on(onward.walk, spot, hit, crossing, 1 - s.alpha, s.alpha * layers.transmitted, frac(16 * choices.x));
  if (onward.walk.bent) onward.density = 0;
  onward.noisy = onward.noisy || crossing.blur > 0;
  float passed = max3(onward.walk.weight);

  // Russian roulette. Faint paths end early, and those that go on stand for them.
  float2 worth = float2(reflects ? max3(path.walk.weight * albedo) * s.alpha : 0.0, path.bounce > 0 ? passed : 0.0);
  float2 chances = worth / max(worth.x + worth.y, path.faint);
  if (path.bounce == 0) {
    pending = onward;
    pending.alive = passed > 1e-4;
  }
  bool branches = choices.y < chances.x;
  path = onward;
  if (branches) path = branch;
  path.walk.weight /= max(branches ? chances.x : chances.y, 1e-20);
  if (branches && onward.bounce == 0) path.faint = clamp(max3(path.walk.weight) + passed / 4, 0.02, 0.5);
  path.alive = choices.y < chances.x + chances.y && max3(path.walk.weight) > 0;
  if (tally.surfaces >= kMostSurfaces) path.alive = pending.alive = false;
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  thread = in_blocks(thread);
  uint2 place = min(thread.xy, band_size - 1);
  uint2 pixel = band_corner + place;
  bool wanted = all(thread.xy < band_size);
  Sums sums = load_sums(place, wanted);
  Tally tally = (Tally)0;
  Path path = (Path)0;
  Path pending = (Path)0;
  bool started = false;
  bool going = wanted;

  [loop] while (going) {
    // Most rays leave the scene, which costs little, so this loop goes on until there is a surface to shade.
    Hit hit = (Hit)0;
    [loop] while (going && hit.part == 0) {
      if (!path.alive) {
        path = pending;
        pending.alive = false;
      }
      if (!path.alive) {
        if (started) finish_path(tally, sums);
        path = start_path(pixel, tally, (uint)sums.counts.x);
        started = true;
        going = (uint)sums.counts.x < end_path;
      }
      if (!going) path.walk.ray.end = 0;
      hit = trace(path.walk.ray, false);
      Ray ray = path.walk.ray;
      if (path.bounce == 0) path.walk.weight *= through_ground(ray.origin, ray.direction, ray.start, hit.distance);
      if (going && hit.part == 0) {
        leave_scene(path, tally, sums);
        path.alive = false;
      }
      if (!going || hit.part != 0) break;  // See filtering.hlsli.
    }
    if (!going) break;
    meet_surface(path, pending, hit, tally, sums);
  }
  // lavapipe has ended the loops early. If no path is whole yet, part of one is better than none.
  if (going && sums.counts.x == 0) {
    if (path.bounce > 0) path = pending;
    if (path.alive) leave_scene(path, tally, sums);
    finish_path(tally, sums);
  }
  if (wanted) store_sums(place, sums);
}
