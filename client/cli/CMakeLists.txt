# From options to a job, and from its frames to files. The server's HTTP port has the same options.
offstage_library(job_files
  SOURCES
    animated_webp.cpp
    dataset_files.cpp
    frame_writer.cpp
    job_options.cpp
    output_files.cpp
    output_kinds.cpp
    scratch_file.cpp
    values.cpp
    video.cpp
  PUBLIC offstage_client PRIVATE deps::webp)

# Everything else but the parser, so that tests can link it.
offstage_library(cli
  SOURCES
    check_cases.cpp
    check_command.cpp
    compare_command.cpp
    console.cpp
    file_watch.cpp
    info_command.cpp
    inputs.cpp
    journal.cpp
    leftovers.cpp
    model_report.cpp
    overwrite_guard.cpp
    preview_command.cpp
    preview_session.cpp
    render_batch.cpp
    render_command.cpp
    render_dataset.cpp
    render_task.cpp
    same_scale.cpp
    server_options.cpp
    terminal_${OFFSTAGE_OS}.cpp
  PUBLIC offstage_job_files offstage_golden_report PRIVATE offstage_named_files nlohmann_json::nlohmann_json)

add_executable(offstage main.cpp)
target_link_libraries(offstage PRIVATE offstage_options offstage_cli deps::cli11)
target_compile_definitions(offstage PRIVATE OFFSTAGE_VERSION="${PROJECT_VERSION}")
