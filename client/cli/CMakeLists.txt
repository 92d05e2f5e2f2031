# Everything but the parser, so that tests can link it.
offstage_library(cli
  SOURCES
    animated_webp.cpp
    check_cases.cpp
    check_command.cpp
    compare_command.cpp
    console.cpp
    file_watch.cpp
    info_command.cpp
    inputs.cpp
    job_options.cpp
    journal.cpp
    leftovers.cpp
    output_files.cpp
    output_kinds.cpp
    overwrite_guard.cpp
    preview_command.cpp
    preview_session.cpp
    render_batch.cpp
    render_command.cpp
    render_task.cpp
    server_options.cpp
    terminal_${OFFSTAGE_OS}.cpp
    values.cpp
  PUBLIC offstage_client offstage_golden_report PRIVATE offstage_named_files deps::webp nlohmann_json::nlohmann_json)

add_executable(offstage main.cpp)
target_link_libraries(offstage PRIVATE offstage_options offstage_cli deps::cli11)
target_compile_definitions(offstage PRIVATE OFFSTAGE_VERSION="${PROJECT_VERSION}")
