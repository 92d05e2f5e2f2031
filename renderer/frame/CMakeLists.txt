offstage_library(frame SOURCES collector.cpp compose.cpp covered_area.cpp frame_group.cpp output_reader.cpp prepared_frame.cpp
  renderer.cpp scheduler.cpp taken_frames.cpp tiles.cpp
  PUBLIC offstage_outputs PRIVATE offstage_layers offstage_paths offstage_post offstage_visibility)
