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
add_subdirectory(passes)
add_subdirectory(visibility)
add_subdirectory(post)
add_subdirectory(frame)
add_subdirectory(present)

if(MINGW)
  # The cross build is unoptimised, to compile quickly, but these integrate over many directions.
  set_source_files_properties(scene/environment.cpp scene/light_tree.cpp scene/panorama.cpp scene/studio.cpp
    materials/brdf_table.cpp TARGET_DIRECTORY offstage_scene offstage_materials PROPERTIES COMPILE_OPTIONS -O2)
endif()
