# The Python client, its examples and its package, and offstage-server as a program among standard gRPC tools.
if(TARGET offstage-server AND NOT WIN32)
  add_test(NAME python WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND "${PROJECT_SOURCE_DIR}/tools/python" -m pytest -p no:cacheprovider -ra tests/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT "OFFSTAGE_SERVER_PROGRAM=$<TARGET_FILE:offstage-server>")
endif()
