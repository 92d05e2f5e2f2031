// What a pixel's paths have found so far. It is kept between dispatches, and given to the denoiser as means.
#include "renderer/paths/constants.hlsli"
#include "renderer/shaders/view.hlsli"

RWBuffer<uint> kept_sums : register(SUMS);
RWTexture2D<float4> noisy_result : register(NOISY);
RWTexture2D<float> open_result : register(OPEN);
RWTexture2D<float4> albedo_result : register(ALBEDO);
RWTexture2D<float4> guide_result : register(GUIDE);
RWTexture2D<float4> clean_result : register(CLEAN);
RWTexture2D<float4> curved_result : register(CURVED);

// Light is exposed. In w of the first two is the share of the pixel that is left open.
struct Sums {
  float4 noisy;   // What was reflected, or blurred.
  float4 clean;   // What the camera sees as it is: emitters, and the background.
  float4 curved;  // That again, on the curve of view.hlsli, and in w the share that is unlit.
  float4 albedo;  // In w, the first half of the paths' noisy luminance less the second half's.
  float4 guide;   // The normal, and the depth.
  float2 counts;  // Of paths, and of those that met a surface.
};

static const uint kSumWords = 22;

float4 load_four(uint at) {
  return asfloat(uint4(kept_sums[at], kept_sums[at + 1], kept_sums[at + 2], kept_sums[at + 3]));
}

void store_four(uint at, float4 values) {
  kept_sums[at] = asuint(values.x);
  kept_sums[at + 1] = asuint(values.y);
  kept_sums[at + 2] = asuint(values.z);
  kept_sums[at + 3] = asuint(values.w);
}

uint sums_at(uint2 place) { return kSumWords * (place.y * band_size.x + place.x); }

// Without `wanted`, the branch would depend on constants alone, and lavapipe 22.3 would leak a shader in each dispatch.
Sums load_sums(uint2 place, bool wanted) {
  uint at = sums_at(place);
  Sums sums = (Sums)0;
  if (wanted && first_path > 0) {
    sums.noisy = load_four(at);
    sums.clean = load_four(at + 4);
    sums.curved = load_four(at + 8);
    sums.albedo = load_four(at + 12);
    sums.guide = load_four(at + 16);
    sums.counts = asfloat(uint2(kept_sums[at + 20], kept_sums[at + 21]));
  }
  return sums;
}

void store_sums(uint2 place, Sums sums) {
  uint at = sums_at(place);
  store_four(at, sums.noisy);
  store_four(at + 4, sums.clean);
  store_four(at + 8, sums.curved);
  store_four(at + 12, sums.albedo);
  store_four(at + 16, sums.guide);
  kept_sums[at + 20] = asuint(sums.counts.x);
  kept_sums[at + 21] = asuint(sums.counts.y);

  // The denoiser smooths light, not textures, so it gets the noisy colour over the albedo.
  float share = 1 / max(sums.counts.x, 1);
  float3 albedo = denoised != 0 ? sums.albedo.rgb * share + 0.02 : 1.0;
  uint2 pixel = band_corner + place;
  noisy_result[pixel] =
      min(float4(sums.noisy.rgb / albedo, abs(sums.albedo.a) / luminance(albedo)) * share, kLargestHalf);
  open_result[pixel] = sums.noisy.a * share;
  albedo_result[pixel] = float4(albedo, 0);
  guide_result[pixel] = sums.guide / max(sums.counts.y, 1e-6);
  clean_result[pixel] = min(sums.clean * share, kLargestHalf);
  curved_result[pixel] = sums.curved * share;
}
