# All that a client or the server links of the renderer.
offstage_library(named_files
  SOURCES extensions.cpp formats.cpp json.cpp named_files.cpp names.cpp text.cpp
  PUBLIC offstage_common nlohmann_json::nlohmann_json glm::glm
  PRIVATE deps::utf8proc)

file(GLOB readers CONFIGURE_DEPENDS */*.cpp)
offstage_library(import
  SOURCES archive.cpp context.cpp geometry.cpp images.cpp import.cpp panorama.cpp stb.cpp tiff.cpp ${readers}
  PUBLIC offstage_named_files
  PRIVATE offstage_scene
    deps::draco deps::meshoptimizer deps::openexr deps::spng deps::stb deps::tiff deps::turbojpeg deps::webp deps::zip)
