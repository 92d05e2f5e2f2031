// One step of the wavelet. Two pixels weigh each other alike, so no light is lost from bright dots.
#include "renderer/shaders/view.hlsli"

cbuffer Step : register(b1) {
  float stride;
  float smooths;  // If it is 0, only the noise's size is averaged.
};

Texture2D lights : register(LIGHT);
Texture2D<float> openings : register(OPEN);
Texture2D guides : register(GUIDE);
RWTexture2D<float4> light_result : register(LIGHT_RESULT);
RWTexture2D<float> open_result : register(OPEN_RESULT);

static const float kDeviations = 3;

// A guide with no normal, as where the picture is out of focus, says nothing.
float same_surface(float2 pixel, float4 own, float2 other_pixel, float4 other) {
  float3 turn = own.xyz - other.xyz;
  float3 apart = view_point(pixel + 0.5, own.w) - view_point(other_pixel + 0.5, other.w);
  float off_plane = dot(apart, view_from_world(own.xyz + other.xyz)) / 2;
  float tolerance = (stride + 1) * inverse_focal.y * BY_LENS(max(own.w, other.w), 1);
  return 12 * dot(turn, turn) + abs(off_plane) / max(tolerance, 1e-30);
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 texel = pixel_of(thread);
  float2 pixel = min(texel, area_end - 1);
  float4 own = lights.Load(int3(pixel, 0));
  float own_open = openings.Load(int3(pixel, 0));
  float4 guide = guides.Load(int3(pixel, 0));

  // What a neighbour is refused stays with the pixel.
  float4 change = 0;
  float variance = 0;
  float kept = 1;
  [loop] for (uint i = 0; i < 8; ++i) {
    uint cell = i < 4 ? i : i + 1;
    float2 offset = float2(cell % 3, cell / 3) - 1;
    float2 place = pixel + offset * stride;
    int3 at = int3(clamp(place, area_start, area_end - 1), 0);
    float4 other = lights.Load(at);
    float noise = kDeviations * length(float2(own.a, other.a)) + 1e-4;
    float3 difference = other.rgb - own.rgb;
    float unlike =
        same_surface(pixel, guide, place, guides.Load(at)) + smooths * square(luminance(abs(difference)) / noise);
    float weight = all(place >= area_start && place < area_end) ? exp(-unlike) / 9 : 0.0;
    change += float4(difference, openings.Load(at) - own_open) * weight;
    variance += square(other.a) * (smooths > 0 ? square(weight) : weight);
    kept -= weight;
  }
  variance += square(own.a) * (smooths > 0 ? square(kept) : kept);
  if (all(texel < uint2(area_end))) {
    light_result[texel] = float4(own.rgb + change.rgb * smooths, sqrt(variance));
    open_result[texel] = own_open + change.a * smooths;
  }
}
