offstage_library(splats SOURCES splats.cpp sprites.cpp PUBLIC offstage_draw PRIVATE deps::tbb)
offstage_shaders(offstage_splats colors.hlsl lay_over.hlsl outputs.hlsl solid.hlsl)
