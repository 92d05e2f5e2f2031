// Lambert's lobe.
#include "renderer/materials/lobes/lobe.hlsli"

struct DiffuseLobe {
  float3 normal;
};

DiffuseLobe diffuse_lobe(float3 normal) {
  DiffuseLobe lobe;
  lobe.normal = normal;
  return lobe;
}

float diffuse_evaluate(DiffuseLobe lobe, float3 eye, float3 light) { return 1 / kPi; }

float3 diffuse_sample(DiffuseLobe lobe, float3 eye, float2 u) {
  return mul(on_sphere(sqrt(1 - u.x), u.y), frame_around(lobe.normal));
}

float diffuse_pdf(DiffuseLobe lobe, float3 eye, float3 light) { return saturate(dot(lobe.normal, light)) / kPi; }
