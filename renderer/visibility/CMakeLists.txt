offstage_library(visibility SOURCES bands.cpp choice.cpp sort.cpp visibility.cpp PUBLIC offstage_passes)
offstage_shaders(offstage_visibility
  clear.hlsl gather.hlsl raster.hlsl shade.hlsl sort.hlsl spread.hlsl starts.hlsl sum.hlsl)
