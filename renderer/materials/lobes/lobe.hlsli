// What the lobes share. Each is a struct with three functions:
//
//   NAME_evaluate(lobe, eye, light)   the BSDF, without its colour or Fresnel term, and not yet times the cosine
//   NAME_sample(lobe, eye, u)         a direction towards light, from two uniform numbers below 1
//   NAME_pdf(lobe, eye, light)        the density of those directions, for each steradian
//
// Directions point away from the surface. A sample may fall on the side where its lobe has no value, and is then lost:
// the density is 0 there too.
#include "renderer/shaders/math.hlsli"

// Rows that are at right angles, with the normal last (Duff et al. 2017).
float3x3 frame_around(float3 normal) {
  float pole = normal.z < 0 ? -1.0 : 1.0;
  float a = -1 / (pole + normal.z);
  float b = normal.x * normal.y * a;
  return float3x3(1 + pole * square(normal.x) * a, pole * b, -pole * normal.x, b, pole + square(normal.y) * a, -normal.y,
                  normal);
}

// The unit vector at a height, and at a share of the way round.
float3 on_sphere(float z, float turn) {
  return float3(float2(cos(2 * kPi * turn), sin(2 * kPi * turn)) * sqrt(saturate(1 - z * z)), z);
}
