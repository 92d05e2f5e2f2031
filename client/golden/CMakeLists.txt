offstage_library(golden SOURCES check_file.cpp compare.cpp picture.cpp result.cpp samples.cpp store.cpp
  PUBLIC offstage_common PRIVATE nlohmann_json::nlohmann_json deps::openexr deps::spng deps::turbojpeg deps::webp)

# Apart, so that the renderer's own golden tests need no OpenSSL.
if(OFFSTAGE_SERVICE)
  offstage_library(golden_report SOURCES report.cpp PUBLIC offstage_golden PRIVATE offstage_wire deps::crypto)
endif()
