# Builds ufbx and Basis Universal's transcoder, which neither Debian nor vcpkg has as libraries of a version that will do.

set(OFFSTAGE_READER_SOURCES "" CACHE PATH "A folder that holds the source trees ufbx and basis_universal")
if(NOT EXISTS "${OFFSTAGE_READER_SOURCES}/ufbx")
  if(NOT CMAKE_HOST_WIN32)
    execute_process(COMMAND "${PROJECT_SOURCE_DIR}/tools/reader-sources" OUTPUT_VARIABLE fetched
      OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endif()
  if(CMAKE_HOST_WIN32 OR NOT fetched)
    include(FetchContent)
    set(fetched "${PROJECT_BINARY_DIR}/readers")
    FetchContent_Populate(ufbx SOURCE_DIR "${fetched}/ufbx"
      GIT_REPOSITORY https://github.com/ufbx/ufbx GIT_TAG v0.20.0 GIT_SHALLOW ON)
    FetchContent_Populate(basis_universal SOURCE_DIR "${fetched}/basis_universal"
      GIT_REPOSITORY https://github.com/BinomialLLC/basis_universal GIT_TAG v1_60 GIT_SHALLOW ON)
  endif()
  set(OFFSTAGE_READER_SOURCES "${fetched}" CACHE PATH "A folder that holds the source trees ufbx and basis_universal" FORCE)
endif()

add_library(ufbx STATIC "${OFFSTAGE_READER_SOURCES}/ufbx/ufbx.c")
target_include_directories(ufbx SYSTEM PUBLIC "${OFFSTAGE_READER_SOURCES}/ufbx")
target_compile_definitions(ufbx PRIVATE UFBX_NO_STDIO UFBX_NO_FORMAT_OBJ UFBX_NO_GEOMETRY_CACHE UFBX_NO_SUBDIVISION)

add_library(basisu STATIC "${OFFSTAGE_READER_SOURCES}/basis_universal/transcoder/basisu_transcoder.cpp")
target_include_directories(basisu SYSTEM PUBLIC "${OFFSTAGE_READER_SOURCES}/basis_universal/transcoder")
target_link_libraries(basisu PRIVATE deps::zstd)
# Only RGBA is ever asked for.
foreach(format IN ITEMS ASTC ATC BC7_MODE5 DXT1 DXT5A ETC2_EAC_A8 ETC2_EAC_RG11 FXT1 PVRTC1 PVRTC2)
  target_compile_definitions(basisu PRIVATE BASISD_SUPPORT_${format}=0)
endforeach()
if(NOT MSVC)
  target_compile_options(basisu PRIVATE -fno-strict-aliasing)
endif()

set_target_properties(ufbx basisu PROPERTIES
  COMPILE_WARNING_AS_ERROR OFF C_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}")
if(NOT MSVC)
  target_compile_options(ufbx PRIVATE -O2 -w)
  target_compile_options(basisu PRIVATE -w)
endif()
