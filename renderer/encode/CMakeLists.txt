offstage_library(encode
  SOURCES exr.cpp id_regions.cpp jpeg.cpp npy.cpp png.cpp webp.cpp
  PUBLIC offstage_common
  PRIVATE deps::isal deps::openexr deps::stb deps::turbojpeg deps::webp)
if(NOT MSVC)
  # GCC turns stb's row filter into vector instructions only at this level.
  set_source_files_properties(png.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()
