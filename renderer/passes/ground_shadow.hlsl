// The share of a level floor's light that is left, of the environment's and the lights' together.
#include "renderer/passes/floor.hlsli"
#include "renderer/shaders/environment.hlsli"

Texture2D traced : register(TRACED);
RWTexture2D<float4> result : register(RESULT);

// The further a point is from what casts its shadow, the further in from the border it starts to fade. So a contact
// stays dark, and the fade follows the subject, not the frame. `reach` is a share of the shorter side.
float within_picture(float2 pixel, float reach) {
  float4 inward = max(float4(pixel - 1.5, view_size - pixel - 1.5) / min(view_size.x, view_size.y), 1e-6);
  float to_border = rsqrt(dot(1 / inward, 1 / inward));  // It has round corners.
  return smoothstep(0, 0.03 + 0.25 * reach / (reach + 0.25), to_border);
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 texel = pixel_of(in_blocks(thread));
  float2 pixel = texel + 0.5;
  bool wanted = all(texel < uint2(area_end));
  Launch launch = on_floor(pixel);

  float whole = kPi * luminance(diffuse_radiance(launch.facing));
  float4 mean = traced.SampleLevel(smooth_filter, clamp(pixel / traced_size, traced_area.xy, traced_area.zw), 0);
  float3 lost = whole * mean.rgb;
#ifdef LIGHT_TABLE
  uint light = 0;
  [loop] while (light < light_count) {
    Beam beam = beam_of(light, launch.origin);
    float illuminance = luminance(beam.illuminance) * saturate(beam.direction.y);
    whole += illuminance;
    float rays = wanted && launch.width > 0 && illuminance > 0 ? 1e9 : 0.0;
    lost += illuminance * (1 - unshadowed(beam, launch, launch.facing, pixel, rays));
    if (++light >= light_count) break;  // See filtering.hlsli.
  }
#endif
#ifdef GREY
  lost = luminance(lost);  // Only alpha can darken a skybox.
#endif

  float strength = launch.width > 0 ? opacity * (fitted != 0 ? within_picture(pixel, mean.a) : 1.0) : 0.0;
  if (wanted) result[texel] = float4(1 - strength * saturate(lost / max(whole, 1e-30)), 1);
}
