offstage_library(rays
  SOURCES clusters.cpp emitters.cpp mesh_tree.cpp meshes.cpp needs.cpp ray_materials.cpp ray_scene.cpp texel_heap.cpp tree.cpp
  PUBLIC offstage_draw)
offstage_shaders(offstage_rays copy_texels.hlsl)
