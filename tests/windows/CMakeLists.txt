offstage_test(windows SOURCES dxgi_doubles.cpp runtime_test.cpp screen.cpp swap_chain_test.cpp
  LIBRARIES offstage_encode offstage_present offstage_test_support deps::glfw)
set_tests_properties(windows PROPERTIES RESOURCE_LOCK desktop)

if(CMAKE_CROSSCOMPILING AND OFFSTAGE_SERVICE)
  add_test(NAME windows_service WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/service_test.sh" "${PROJECT_SOURCE_DIR}/build/bin" "${PROJECT_BINARY_DIR}/bin")
  set_tests_properties(windows_service PROPERTIES LABELS cross RESOURCE_LOCK desktop TIMEOUT 900)
endif()
