offstage_library(post SOURCES bloom.cpp tone_map.cpp PUBLIC offstage_passes)
offstage_shaders(offstage_post bloom.hlsl tone_map.hlsl)
