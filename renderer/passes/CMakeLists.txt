offstage_library(passes
  SOURCES film.cpp geometry.cpp ground.cpp lighting.cpp occlusion.cpp shading.cpp sky.cpp
  PUBLIC offstage_rays offstage_splats)
offstage_shaders(offstage_passes
  depth.hlsl film.hlsl geometry.hlsl ground.hlsl ground_light.hlsl ground_mean.hlsl ground_shadow.hlsl occlusion.hlsl
  occlusion_blur.hlsl shading.hlsl sky.hlsl)
