offstage_library(rays
  SOURCES clusters.cpp emitters.cpp mesh_tree.cpp meshes.cpp needs.cpp ray_materials.cpp ray_scene.cpp texel_heap.cpp tree.cpp
  PUBLIC offstage_draw)
offstage_shaders(offstage_rays copy_texels.hlsl)
if(NOT MSVC)
  # Without it, GCC takes a box's minima one at a time, and a tree takes nearly twice as long.
  set_source_files_properties(tree.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math SKIP_PRECOMPILE_HEADERS ON)
endif()
