if(NOT TARGET offstage-server)
  return()
endif()

offstage_test(server SOURCES calls_test.cpp errors_test.cpp harness.cpp merge_test.cpp scenes_test.cpp
  LIBRARIES offstage_client offstage_encode offstage_test_models)
add_dependencies(server_test offstage-server)
