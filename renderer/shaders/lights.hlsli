// The lights of lights.h. They are in a buffer, because vkd3d copies a whole array of constants at each variable index.
#include "renderer/shaders/view.hlsli"

// What a light brings to a point.
struct Beam {
  float3 illuminance;  // On a surface that faces it.
  float3 direction;    // Towards it.
  float distance;
  float spread;  // Its radius over its distance.
  bool shadows;
};

#ifdef LIGHT_TABLE
Buffer<float4> light_table : register(LIGHT_TABLE);

Beam beam_of(uint light, float3 position) {
  float4 place = light_table.Load(4 * light);      // And the inverse of its range.
  float4 aim = light_table.Load(4 * light + 1);    // And whether it is local.
  float4 color = light_table.Load(4 * light + 2);  // And its radius.
  float4 cone = light_table.Load(4 * light + 3);   // Scale, offset, and whether it has shadows.
  bool local = aim.w > 0;
  float3 offset = place.xyz - position;
  float distance2 = max(dot(offset, offset), 1e-12);

  Beam beam;
  beam.direction = local ? offset * rsqrt(distance2) : -aim.xyz;
  beam.distance = local ? sqrt(distance2) : kFarAway;
  beam.spread = color.w * (local ? rsqrt(max(distance2, square(color.w))) : 1.0);
  beam.shadows = cone.z > 0;
  float window = saturate(1 - square(distance2 * square(place.w)));
  float within = square(saturate(dot(aim.xyz, -beam.direction) * cone.x + cone.y));
  beam.illuminance = color.rgb * (local ? window * within / distance2 : 1.0);
  return beam;
}
#endif
