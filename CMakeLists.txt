cmake_minimum_required(VERSION 3.25)
project(Offstage VERSION 0.2.0 LANGUAGES C CXX)

option(OFFSTAGE_SERVICE "Build the server and the client, which need gRPC" ON)
option(OFFSTAGE_TESTS "Build the tests and benchmarks" ON)
option(OFFSTAGE_STEP "Build the decoder of STEP, which needs OpenCASCADE" OFF)
set(OFFSTAGE_USD "" CACHE PATH "Where OpenUSD is installed, to build the decoder of USD")
option(OFFSTAGE_FUZZERS "Build the libFuzzer targets, which need Clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)  # build/bin and build/lib can be copied elsewhere together.
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

include(Targets)
include(Shaders)
include(Dependencies)
include(Readers)

add_subdirectory(common)
add_subdirectory(renderer)
if(WIN32)
  include(Agility)
endif()

if(OFFSTAGE_SERVICE)
  add_subdirectory(proto)
  add_subdirectory(server)
endif()
add_subdirectory(client)

if(OFFSTAGE_SERVICE AND PROJECT_IS_TOP_LEVEL)
  include(Install)
endif()

if(OFFSTAGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  include(Precompile)
  offstage_precompile("${PROJECT_SOURCE_DIR}")
endif()
