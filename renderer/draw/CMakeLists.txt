offstage_library(draw SOURCES draw_list.cpp lights.cpp view.cpp PUBLIC offstage_materials)
