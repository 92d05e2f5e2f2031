offstage_library(post SOURCES ambient_occlusion.cpp bloom.cpp tone_map.cpp PUBLIC offstage_passes)
offstage_shaders(offstage_post ambient_occlusion.hlsl bloom.hlsl occlusion_blur.hlsl tone_map.hlsl)
