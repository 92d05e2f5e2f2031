// Depth alone. Only a surface with holes needs the pixel shader.
#include "renderer/shaders/mesh.hlsli"

void pixel_main(Fragment f) { cut_out_holes(f); }
