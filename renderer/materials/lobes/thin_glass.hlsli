// Light through a rough sheet, as KHR_materials_transmission has it: the mirror image of a reflection.
#include "renderer/materials/lobes/ggx.hlsli"

struct ThinGlassLobe {
  GgxLobe reflection;
};

// With an index of 1 nothing bends, however rough the sheet.
ThinGlassLobe thin_glass_lobe(float3 normal, float alpha, float ior) {
  ThinGlassLobe lobe;
  lobe.reflection = ggx_lobe(normal, alpha * saturate(2 * ior - 2));
  return lobe;
}

float thin_glass_evaluate(ThinGlassLobe lobe, float3 eye, float3 light) {
  return ggx_evaluate(lobe.reflection, eye, reflect(light, lobe.reflection.normal));
}

float3 thin_glass_sample(ThinGlassLobe lobe, float3 eye, float2 u) {
  return reflect(ggx_sample(lobe.reflection, eye, u), lobe.reflection.normal);
}

float thin_glass_pdf(ThinGlassLobe lobe, float3 eye, float3 light) {
  return ggx_pdf(lobe.reflection, eye, reflect(light, lobe.reflection.normal));
}
