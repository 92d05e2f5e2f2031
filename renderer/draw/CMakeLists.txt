offstage_library(draw
  SOURCES draw_list.cpp lights.cpp mesh_drawer.cpp reduced_view.cpp resident_scene.cpp samples.cpp split_pass.cpp
    texture_levels.cpp triangle_source.cpp view.cpp
  PUBLIC offstage_materials offstage_outputs)
