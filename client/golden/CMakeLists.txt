offstage_library(golden SOURCES check_file.cpp compare.cpp picture.cpp report.cpp result.cpp store.cpp
  PUBLIC offstage_common PRIVATE nlohmann_json::nlohmann_json deps::spng deps::turbojpeg deps::webp)
if(NOT MSVC)
  set_source_files_properties(check_file.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
