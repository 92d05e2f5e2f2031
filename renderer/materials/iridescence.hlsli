// Interference in a thin film, after Belcour and Barla 2017, as KHR_materials_iridescence specifies it.
#include "renderer/shaders/math.hlsli"

float schlick_weight(float cosine) {
  float x = 1 - saturate(cosine);
  return square(x * x) * x;
}

// The eye's response, in linear sRGB, to a spectrum that oscillates with this path difference in nanometres: the
// Fourier transform of Gaussians fitted to the CIE curves.
float3 film_response(float path, float3 shift) {
  float phase = 2 * kPi * path * 1e-3;
  float3 xyz = float3(0.84659, 1.00022, 1.00113) * cos(float3(1.6810, 1.7953, 2.2084) * phase + shift) *
               exp(-float3(4.3278e-3, 9.3046e-3, 6.6121e-3) * square(phase));
  xyz.x += 0.15387 * cos(2.2399 * phase + shift.x) * exp(-4.5282e-3 * square(phase));
  return float3(dot(xyz, float3(3.2404542, -1.5371385, -0.4985314)), dot(xyz, float3(-0.9692660, 1.8760108, 0.0415560)),
                dot(xyz, float3(0.0556434, -0.2040259, 1.0572252)));
}

// A film in air, on a base whose own reflectance along the normal is `base_f0`.
float3 film_reflectance(float index, float thickness, float3 base_f0, float cosine) {
  // A film too thin to interfere fades into the air.
  float film = lerp(1, max(index, 1), smoothstep(0, 0.03, thickness));
  float inner_cosine = sqrt(saturate(1 - (1 - square(cosine)) / square(film)));
  float top = lerp(square((film - 1) / (film + 1)), 1, schlick_weight(cosine));

  float3 root = sqrt(clamp(base_f0, 0, 0.9999));
  float3 base = (1 + root) / (1 - root);
  float3 amplitude = (base - film) / (base + film);
  float3 bottom = lerp(amplitude * amplitude, 1, schlick_weight(inner_cosine));

  float path = 2 * film * thickness * inner_cosine;
  float3 shift = kPi * (2 - step(film, base));
  float3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
  float3 through = square(1 - top) * bottom / (1 - round_trip);
  float3 first = (through - (1 - top)) * sqrt(round_trip);
  float3 second = first * sqrt(round_trip);
  return saturate(top + through + 2 * first * film_response(path, shift) +
                  2 * second * film_response(2 * path, 2 * shift));
}
