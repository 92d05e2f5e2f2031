# The renderer library. Each folder depends only on those above it.
add_subdirectory(scene)
add_subdirectory(encode)
add_subdirectory(outputs)
add_subdirectory(import)
add_subdirectory(sandbox)
add_subdirectory(plan)
add_subdirectory(check)
add_subdirectory(gpu)
add_subdirectory(residency)
add_subdirectory(materials)
add_subdirectory(draw)
add_subdirectory(rays)
add_subdirectory(passes)
add_subdirectory(visibility)
add_subdirectory(layers)
add_subdirectory(paths)
add_subdirectory(post)
add_subdirectory(frame)
add_subdirectory(present)

if(MINGW)
  # The cross build is unoptimised, to compile quickly, but these loop over many directions or triangles.
  set_source_files_properties(scene/environment.cpp scene/light_tree.cpp scene/panorama.cpp scene/studio.cpp
    scene/suns.cpp materials/brdf_table.cpp rays/mesh_tree.cpp rays/tree.cpp paths/sky_table.cpp
    TARGET_DIRECTORY offstage_scene offstage_materials offstage_rays offstage_paths PROPERTIES COMPILE_OPTIONS -O2)
endif()
