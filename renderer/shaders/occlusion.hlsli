// What the scene itself takes from the environment's light at a point, and gives back.
#include "renderer/shaders/environment.hlsli"
#include "renderer/materials/surface.hlsli"

// For each lobe, the light that obstacles send into it, and in w the share of the environment's that they block.
struct Obstacles {
  float4 diffuse;
  float4 specular;
};

// Translucent surfaces have maps of their own. A shader that lights both kinds says which this one is.
static bool lights_opaque = false;

#ifdef DIFFUSE_OCCLUSION

Texture2D diffuse_occlusion : register(DIFFUSE_OCCLUSION);
Texture2D specular_occlusion : register(SPECULAR_OCCLUSION);
Texture2D<float> occlusion_depth : register(OCCLUSION_DEPTH);

// Blends the four nearest texels, but moves the place that it reads away from those that show another surface.
Obstacles screen_obstacles(Surface s, float2 pixel, Texture2D diffuse, Texture2D specular, Texture2D<float> depth_map) {
  float2 size = ceil(picture_size / occlusion_step);
  // At an outline the nearest texels may all lie outside, so the lookup moves against the normal.
  float2 outward = view_from_world(s.mesh_normal - s.eye * dot(s.mesh_normal, s.eye)).xy * float2(1, -1);
  float2 texel = (pixel + tile_origin) / occlusion_step - outward * square(dot(outward, outward));
  float2 corner = floor(texel + 0.5);
  float depth = dot(s.position, view_forward);
  float4 depths = depth_map.Gather(smooth_filter, corner / size);
  // Distance from the tangent plane is what tells the two faces of an edge apart.
  float3 normal = view_from_world(s.mesh_normal);
  float4 across =
      ((corner.x + float4(-0.5, 0.5, 0.5, -0.5)) * occlusion_step - tile_origin.x - principal.x) * inverse_focal.x;
  float4 down =
      ((corner.y + float4(0.5, 0.5, -0.5, -0.5)) * occlusion_step - tile_origin.y - principal.y) * inverse_focal.y;
  float4 off_plane = (across * normal.x - down * normal.y) * BY_LENS(depths, 1) + depths * normal.z -
                     dot(s.position, s.mesh_normal);
  float4 errors = abs(depths - depth) / 2 + 24 * abs(off_plane);
  float tolerance = 4 * occlusion_step * inverse_focal.y * BY_LENS(depth, 1);
  float2 share = clamp(texel - corner + 0.5, 0.01, 0.99);
  float4 excess = clamp(errors / tolerance, 1, 1e6);
  excess *= excess;
  float4 weights =
      float4(1 - share.x, share.x, share.x, 1 - share.x) * float4(share.yy, 1 - share.yy) / (excess * excess);
  float2 uv =
      (corner - 0.5 + float2(weights.y + weights.z, weights.x + weights.y) / max(dot(weights, 1), 1e-37)) / size;

  float4 unexpose = float4(1 / exposure, 1 / exposure, 1 / exposure, 1);
  Obstacles obstacles;
  obstacles.diffuse = diffuse.SampleLevel(smooth_filter, uv, 0) * unexpose;
  obstacles.specular = specular.SampleLevel(smooth_filter, uv, 0) * unexpose;
  return obstacles;
}

#ifdef OPAQUE_DIFFUSE_OCCLUSION
Texture2D opaque_diffuse_occlusion : register(OPAQUE_DIFFUSE_OCCLUSION);
Texture2D opaque_specular_occlusion : register(OPAQUE_SPECULAR_OCCLUSION);
Texture2D<float> opaque_occlusion_depth : register(OPAQUE_OCCLUSION_DEPTH);
#endif

// Brings a lobe to a blocked share that is known better. What rays did not find has the radiance `unseen`.
float4 with_share(float4 lobe, float share, float3 unseen) {
  return float4(lobe.rgb * min((share + 1e-4) / (lobe.a + 1e-4), 1) + unseen * max(share - lobe.a, 0), share);
}

// The shares were found for the mesh's normal. A normal map turns part of each lobe into the surface itself, and
// points the reflection elsewhere, where only the diffuse share says what is in the way.
float2 tilted_shares(Surface s, float3 reflection, float2 shares) {
  float tilt = saturate(1 - dot(s.normal, s.mesh_normal));
  float height = dot(reflection, s.mesh_normal);
  float width = 0.15 + 2 * square(s.roughness);
  float above =
      saturate(smoothstep(-width, width, height) / max(smoothstep(-width, width, dot(reflection, s.normal)), 0.1));
  shares.y = lerp(shares.y, saturate(2 * shares.x * (1 - height)), saturate(10 * tilt));
  return 1 - (1 - shares) * float2(1 - tilt / 2, above);
}

Obstacles find_obstacles(Surface s, float2 pixel, float3 reflection, float3 albedo, float3 irradiance) {
  Obstacles obstacles = screen_obstacles(s, pixel, diffuse_occlusion, specular_occlusion, occlusion_depth);
#ifdef OPAQUE_DIFFUSE_OCCLUSION
  if (lights_opaque) {
    obstacles = screen_obstacles(s, pixel, opaque_diffuse_occlusion, opaque_specular_occlusion, opaque_occlusion_depth);
  }
#endif
  float2 shares = float2(obstacles.diffuse.a, obstacles.specular.a);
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

#endif
