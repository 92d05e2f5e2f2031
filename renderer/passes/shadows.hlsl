// Depth alone. Only a surface with holes needs the pixel shader.
#include "renderer/materials/material.hlsli"

void pixel_main(Fragment f) { cut_out(base_color(f).a); }
