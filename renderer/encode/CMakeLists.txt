offstage_library(encode
  SOURCES exr.cpp id_regions.cpp jpeg.cpp npy.cpp png.cpp webp.cpp
  PUBLIC offstage_common
  PRIVATE deps::isal deps::openexr deps::stb deps::turbojpeg deps::webp)
if(NOT MSVC)
  # GCC turns stb's row filter, and the rounding of depths, into vector instructions only with these.
  set_source_files_properties(png.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
endif()
