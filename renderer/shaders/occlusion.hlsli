// What the scene itself takes from the environment's light at a point, and gives back.
#include "renderer/shaders/environment.hlsli"
#include "renderer/shaders/lights.hlsli"
#include "renderer/materials/surface.hlsli"

// For each lobe, the light that obstacles send into it, and in w the share of the environment's that they block.
struct Obstacles {
  float4 diffuse;
  float4 specular;
};

#ifdef ENVIRONMENT_SHADOWS

Texture2D<float> environment_shadows : register(ENVIRONMENT_SHADOWS);

// The blocked shares of the two lobes. The prefiltered environment is exact and free of noise where nothing is in the
// way, so the samples only estimate the ratio of shadowed to unshadowed light (Heitz, Hill and McGuire 2018).
float2 shadowed_shares(Surface s, float3 reflection) {
  // A lobe narrower than the gaps between the samples would only pick out the nearest.
  float width = max(2 * square(square(s.roughness)), 0.02);
  float4 sums = 1e-12;
  [loop] for (int i = 0; i < ENVIRONMENT_DIRECTIONS; ++i) {
    Light light = LIGHT(i);
    light.local = 0;
    light.tiles = 1;
    float3 p = shadow_point(light, s.position, s.mesh_normal, ENVIRONMENT_SHADOW_GRID, 1.0);
    float lit = environment_shadows.SampleCmpLevelZero(comparison, p.xy, p.z);
    float facing = saturate(-dot(s.mesh_normal, light.direction)) * light.color.x;
    float in_lobe = facing / square(1 + dot(reflection, light.direction) + width);
    sums += float4(facing * lit, facing, in_lobe * lit, in_lobe);
  }
  return 1 - sums.xz / sums.yw;
}

#endif

#ifdef DIFFUSE_OCCLUSION

Texture2D diffuse_occlusion : register(DIFFUSE_OCCLUSION);
Texture2D specular_occlusion : register(SPECULAR_OCCLUSION);
Texture2D<float> occlusion_depth : register(OCCLUSION_DEPTH);

// Blends the four nearest texels, unless one shows another surface: then the most alike stands alone.
Obstacles screen_obstacles(Surface s, float2 pixel) {
  float2 size = ceil(picture_size / OCCLUSION_STEP);
  // At an outline the nearest texels may all lie outside, so the lookup moves against the normal.
  float2 outward = view_from_world(s.mesh_normal - s.eye * dot(s.mesh_normal, s.eye)).xy * float2(1, -1);
  float2 texel = (pixel + tile_origin) / OCCLUSION_STEP - outward * square(dot(outward, outward));
  float2 corner = floor(texel + 0.5);
  float depth = dot(s.position, view_forward);
  float4 depths = occlusion_depth.Gather(smooth_filter, corner / size);
  // Distance from the tangent plane is what tells the two faces of an edge apart.
  float3 normal = view_from_world(s.mesh_normal);
  float4 across = ((corner.x + float4(-0.5, 0.5, 0.5, -0.5)) * OCCLUSION_STEP - tile_origin.x - principal.x) * inverse_focal.x;
  float4 down = ((corner.y + float4(0.5, 0.5, -0.5, -0.5)) * OCCLUSION_STEP - tile_origin.y - principal.y) * inverse_focal.y;
  float4 off_plane = (across * normal.x - down * normal.y) * BY_LENS(depths, 1) + depths * normal.z -
                     dot(s.position, s.mesh_normal);
  float4 errors = abs(depths - depth) / 2 + 24 * abs(off_plane);
  float2 rows = float2(min(errors.w, errors.z), min(errors.x, errors.y));
  float2 row = rows.x < rows.y ? errors.wz : errors.xy;
  float2 nearest = corner + float2(row.x < row.y ? -0.5 : 0.5, rows.x < rows.y ? -0.5 : 0.5);
  float tolerance = 4 * OCCLUSION_STEP * inverse_focal.y * BY_LENS(depth, 1);
  float2 uv = (max(max3(errors.xyz), errors.w) < tolerance ? texel : nearest) / size;

  float4 unexpose = float4(1 / exposure, 1 / exposure, 1 / exposure, 1);
  Obstacles obstacles;
  obstacles.diffuse = diffuse_occlusion.SampleLevel(smooth_filter, uv, 0) * unexpose;
  obstacles.specular = specular_occlusion.SampleLevel(smooth_filter, uv, 0) * unexpose;
  return obstacles;
}

#endif

// Brings a lobe to a blocked share that is known better. What the screen did not show has the radiance `unseen`.
float4 with_share(float4 lobe, float share, float3 unseen) {
  return float4(lobe.rgb * min((share + 1e-4) / (lobe.a + 1e-4), 1) + unseen * max(share - lobe.a, 0), share);
}

// The shares were found for the mesh's normal. A normal map turns part of each lobe into the surface itself, and
// points the reflection elsewhere, where only the diffuse share says what is in the way.
float2 tilted_shares(Surface s, float3 reflection, float2 shares) {
  float tilt = saturate(1 - dot(s.normal, s.mesh_normal));
  float height = dot(reflection, s.mesh_normal);
  float width = 0.15 + 2 * square(s.roughness);
  float above = saturate(smoothstep(-width, width, height) / max(smoothstep(-width, width, dot(reflection, s.normal)), 0.1));
  shares.y = lerp(shares.y, saturate(2 * shares.x * (1 - height)), saturate(10 * tilt));
  return 1 - (1 - shares) * float2(1 - tilt / 2, above);
}

Obstacles find_obstacles(Surface s, float2 pixel, float3 reflection, float3 albedo, float3 irradiance) {
#ifdef DIFFUSE_OCCLUSION
  Obstacles obstacles = screen_obstacles(s, pixel);
#else
  Obstacles obstacles = (Obstacles)0;
#endif
  float2 shares = float2(obstacles.diffuse.a, obstacles.specular.a);
#ifdef ENVIRONMENT_SHADOWS
  float2 shadowed = shadowed_shares(s, reflection);
  shares = float2(shadowed.x, lerp(max(shares.y, shadowed.y), shadowed.y, saturate(2 * s.roughness)));
#endif
  // A baked map shows the same obstacles, and finer ones: the darker of the two counts, not both.
  float finer = 1 - saturate(s.baked_occlusion / max(1 - shares.x, 1e-3));
  shares = lerp(shares, 1, finer);
  // Near an outline an interpolated normal leans further than the triangle does, and reflects into it.
  shares.y = lerp(1, shares.y, smoothstep(-0.15, 0.2, dot(s.eye, s.mesh_normal)));
#ifdef NORMAL_MAP
  shares = tilted_shares(s, reflection, shares);
#endif

  // An unseen obstacle is taken to be like those that are seen. With none, it is of this material and lit as this
  // point is, which sums to a geometric series.
  float3 alike = albedo * irradiance * (1 - shares.x) / max(1 - albedo * shares.x, 1e-3);
  float3 unseen = (obstacles.diffuse.rgb + 0.1 * alike) / (obstacles.diffuse.a + 0.1);
  obstacles.diffuse = with_share(obstacles.diffuse, shares.x, unseen);
  obstacles.specular = with_share(obstacles.specular, shares.y, unseen);
  return obstacles;
}
