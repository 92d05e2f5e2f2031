offstage_library(passes
  SOURCES backdrop.cpp film.cpp geometry.cpp ground.cpp lighting.cpp occluders.cpp shading.cpp shadows.cpp sky.cpp
  PUBLIC offstage_draw)
offstage_shaders(offstage_passes
  backdrop.hlsl brightness.hlsl film.hlsl geometry.hlsl ground.hlsl ground_light.hlsl ground_mean.hlsl
  occluder_backs.hlsl occluders.hlsl shading.hlsl shadows.hlsl sharp_backdrop.hlsl sky.hlsl)
