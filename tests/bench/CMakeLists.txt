# Benchmarks print figures and are never tests of speed. scale.py needs no build.
if(NOT TARGET offstage-server)
  return()
endif()

add_executable(offstage-bench frames.cpp stock_png.cpp)
target_link_libraries(offstage-bench PRIVATE offstage_options offstage_client offstage_encode deps::cli11 deps::stb)
add_dependencies(offstage-bench offstage-server)
if(NOT MSVC)
  set_source_files_properties(frames.cpp PROPERTIES COMPILE_OPTIONS -O0)
  # The level of the encoder that it is compared with.
  set_source_files_properties(stock_png.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()
