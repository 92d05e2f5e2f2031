offstage_library(passes
  SOURCES
    backdrop.cpp brdf_table.cpp covered_area.cpp draw_list.cpp film.cpp geometry.cpp ground.cpp lights.cpp
    material.cpp occluders.cpp shading.cpp shadows.cpp sky.cpp view.cpp
  PUBLIC offstage_residency)
offstage_shaders(offstage_passes
  backdrop.hlsl brightness.hlsl film.hlsl geometry.hlsl ground.hlsl ground_light.hlsl occluder_backs.hlsl
  occluders.hlsl shading.hlsl shadows.hlsl sharp_backdrop.hlsl sky.hlsl)
