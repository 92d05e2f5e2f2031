if(NOT TARGET offstage-server)
  return()
endif()

# The parts that decide who waits and what is kept, with no server and no GPU.
offstage_test(load_parts SOURCES parts_test.cpp LIBRARIES offstage_jobs offstage_frame offstage_test_models)

# Real servers, which are signalled and starved.
if(NOT WIN32)
  offstage_test(load SOURCES harness.cpp service_test.cpp
    LIBRARIES offstage_client offstage_health offstage_test_desktop offstage_test_models)
  add_dependencies(load_test offstage-server)
endif()
