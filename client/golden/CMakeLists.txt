offstage_library(golden SOURCES check_file.cpp compare.cpp picture.cpp report.cpp result.cpp store.cpp
  PUBLIC offstage_common PRIVATE nlohmann_json::nlohmann_json deps::spng deps::turbojpeg deps::webp)
