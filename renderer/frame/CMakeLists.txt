offstage_library(frame SOURCES compose.cpp covered_area.cpp outputs.cpp renderer.cpp scheduler.cpp
  PUBLIC offstage_scene PRIVATE offstage_post)
