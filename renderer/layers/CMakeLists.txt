offstage_library(layers SOURCES layers.cpp pixel_list.cpp PUBLIC offstage_passes)
offstage_shaders(offstage_layers compose.hlsl covered.hlsl follow.hlsl marks.hlsl pixel_list.hlsl)
