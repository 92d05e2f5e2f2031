# Benchmarks print figures and are never tests of speed.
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

# What tools/bench works out, and its use of Offstage. The peers are not installed for this.
if(NOT WIN32)
  add_test(NAME bench WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND "${PROJECT_SOURCE_DIR}/tools/python" -m pytest -p no:cacheprovider -ra tests/bench)
  set_tests_properties(bench PROPERTIES ENVIRONMENT "OFFSTAGE_SERVER_PROGRAM=$<TARGET_FILE:offstage-server>")
endif()
