// Which triangle of which instance each sample shows. A cut-out takes only the pixels that it fills.
#define MIP_BIAS mip_bias
#define TELLS_ID
#include "renderer/shaders/mesh.hlsli"
#include "renderer/visibility/ids.hlsli"

Id pixel_main(Fragment f, uint index : SV_PrimitiveID) : SV_Target {
  cut_out_holes(f);
  return id_of(f.id.y, first_triangle + index);
}
