# find_package(Offstage) gives the target Offstage::client, and the folder Offstage_PROGRAM_DIR.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(OpenSSL)
find_dependency(Protobuf)
find_dependency(gRPC CONFIG)

include("${CMAKE_CURRENT_LIST_DIR}/OffstageTargets.cmake")
# Debian's utf8proc and LZ4 have no CMake packages.
find_library(Offstage_UTF8PROC_LIBRARY NAMES utf8proc utf8proc_static REQUIRED)
find_library(Offstage_LZ4_LIBRARY lz4 REQUIRED)
set_property(TARGET Offstage::client APPEND PROPERTY INTERFACE_LINK_LIBRARIES
  "${Offstage_UTF8PROC_LIBRARY}" "${Offstage_LZ4_LIBRARY}")
get_filename_component(Offstage_PROGRAM_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../bin" REALPATH)
