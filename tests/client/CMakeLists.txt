offstage_test(golden_code SOURCES golden_code_test.cpp LIBRARIES offstage_golden)

if(OFFSTAGE_SERVICE)
  offstage_test(client SOURCES files_test.cpp named_files_test.cpp options_test.cpp report_test.cpp
    LIBRARIES offstage_cli nlohmann_json::nlohmann_json)
  if(NOT WIN32)
    target_sources(client_test PRIVATE child_process_linux.cpp progress_linux.cpp)
  endif()

  offstage_test(command
    SOURCES programs.cpp check_test.cpp library_test.cpp privacy_test.cpp render_test.cpp resume_test.cpp
    LIBRARIES offstage_client offstage_golden nlohmann_json::nlohmann_json deps::webp)
  add_dependencies(command_test offstage)
  if(TARGET offstage-server)
    add_dependencies(command_test offstage-server)
  endif()
endif()
