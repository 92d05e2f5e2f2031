offstage_library(frame SOURCES compose.cpp outputs.cpp renderer.cpp turns.cpp PUBLIC offstage_scene PRIVATE offstage_post)
