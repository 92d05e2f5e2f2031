offstage_library(passes
  SOURCES
    backdrop.cpp brdf_table.cpp draw_list.cpp film.cpp geometry.cpp ground.cpp lights.cpp material.cpp shading.cpp
    shadows.cpp sky.cpp view.cpp
  PUBLIC offstage_residency)
offstage_shaders(offstage_passes
  backdrop.hlsl film.hlsl geometry.hlsl ground.hlsl ground_light.hlsl shading.hlsl shadows.hlsl sky.hlsl)
