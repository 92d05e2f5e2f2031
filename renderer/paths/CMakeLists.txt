offstage_library(paths SOURCES denoise.cpp paths.cpp sky_table.cpp PUBLIC offstage_passes)
offstage_shaders(offstage_paths denoise.hlsl develop.hlsl trace_paths.hlsl)
