# Every outside library, found once. Other folders only link these targets, which mean the same in every build:
#
#   Threads::Threads  fmt::fmt  glm::glm  nlohmann_json::nlohmann_json  GTest::gmock  GTest::gtest_main
#   deps::assimp  deps::beast  deps::boost_process  deps::cli11  deps::crypto  deps::d3d12  deps::draco  deps::glfw
#   deps::grpc  deps::isal  deps::lz4  deps::meshoptimizer  deps::nanoflann  deps::openexr  deps::prometheus
#   deps::protobuf  deps::pugixml  deps::spdlog  deps::spng  deps::stb  deps::tbb  deps::tiff  deps::turbojpeg
#   deps::utf8proc  deps::webp  deps::zip  deps::zlib  deps::zstd
#
# deps::grpc includes reflection, and deps::webp the mux and demux libraries. OFFSTAGE_PROTOC and
# OFFSTAGE_GRPC_PLUGIN are the code generators, which run on the build machine.

# offstage_dependency(TARGET [LINK item...] [INCLUDE folder...] [DEFINE macro...])
function(offstage_dependency target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;INCLUDE;DEFINE")
  add_library(${target} INTERFACE IMPORTED)
  target_link_libraries(${target} INTERFACE ${arg_LINK})
  target_include_directories(${target} INTERFACE ${arg_INCLUDE})
  target_compile_definitions(${target} INTERFACE ${arg_DEFINE})
endfunction()

find_package(Threads REQUIRED)

if(NOT WIN32)
  include(DependenciesLinux)
elseif(CMAKE_CROSSCOMPILING)
  include(DependenciesMinGW)
else()
  include(DependenciesVcpkg)
endif()

if(OFFSTAGE_SERVICE)
  find_program(OFFSTAGE_PROTOC protoc REQUIRED)
  find_program(OFFSTAGE_GRPC_PLUGIN grpc_cpp_plugin REQUIRED)
endif()
