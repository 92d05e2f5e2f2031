offstage_test(present SOURCES presenter_test.cpp swap_chain_double.cpp viewing_test.cpp
  LIBRARIES offstage_present offstage_test_support)

# The rest open real windows. On Linux that is on a desktop of their own, which they start through the client library.
if(NOT WIN32 AND NOT OFFSTAGE_SERVICE)
  return()
endif()
offstage_library(test_desktop SOURCES desktop_${OFFSTAGE_OS}.cpp)
offstage_unoptimised(offstage_test_desktop)
offstage_test(window SOURCES window_test.cpp LIBRARIES offstage_present offstage_test_desktop offstage_test_support)

if(NOT WIN32)
  target_link_libraries(offstage_test_desktop PUBLIC offstage_client PRIVATE deps::x11)
  offstage_test(preview SOURCES call_linux.cpp command_linux.cpp
    LIBRARIES offstage_golden offstage_test_desktop)
  add_dependencies(preview_test offstage offstage-server)
endif()
