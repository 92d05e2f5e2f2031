offstage_library(client
  SOURCES address.cpp assets.cpp child_process.cpp client.cpp connection.cpp job_file.cpp json_parse.cpp
    json_print.cpp local_server.cpp model_files.cpp preview.cpp progress.cpp render_call.cpp retry.cpp
  PUBLIC offstage_wire PRIVATE offstage_named_files deps::boost_process nlohmann_json::nlohmann_json)
# For programs of other projects.
target_include_directories(offstage_client INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_features(offstage_client INTERFACE cxx_std_20)
