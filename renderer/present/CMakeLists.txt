offstage_library(present
  SOURCES
    desktop_${OFFSTAGE_OS}.cpp flip_chain.cpp orbit.cpp pacing.cpp presenter.cpp show_pass.cpp
    swap_chain_${OFFSTAGE_OS}.cpp viewer.cpp window.cpp window_thread.cpp
  PUBLIC offstage_frame offstage_gpu offstage_scene PRIVATE deps::glfw)
offstage_shaders(offstage_present show.hlsl)

if(WIN32)
  target_sources(offstage_present PRIVATE downlevel_windows.cpp)
else()
  target_sources(offstage_present PRIVATE surface_linux.cpp)
  target_link_libraries(offstage_present PRIVATE deps::x11)
endif()
