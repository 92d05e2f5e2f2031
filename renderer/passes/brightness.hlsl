// The exposed luminance of one tile of the environment. The atlas itself belongs to the direct queue.
#include "renderer/shaders/environment.hlsli"
#include "renderer/shaders/screen.hlsli"

float pixel_main(ScreenPoint p) : SV_Target {
  float3 radiance = environment.Load(int3(specular_tile(4).xy + p.position.xy, 0)).rgb;
  return min(luminance(radiance) * environment_intensity * exposure, kLargestHalf);
}
