# The libraries that tools/windows/build-libraries cross-builds. They are named, not searched for, so that every
# file can be compiled before any library is built.

set(OFFSTAGE_MINGW_PREFIX "$ENV{OFFSTAGE_MINGW_PREFIX}" CACHE PATH "Where the cross-built libraries are installed")
set(OFFSTAGE_MINGW_HEADERS "$ENV{OFFSTAGE_MINGW_HEADERS}" CACHE PATH "The build machine's portable headers")
if(NOT OFFSTAGE_MINGW_PREFIX)
  message(FATAL_ERROR "Run tools/test-windows, which sets up the cross build")
endif()

# A cross-built library's own headers come first: some of them record how it was configured.
include_directories(SYSTEM "${OFFSTAGE_MINGW_PREFIX}/include" "${OFFSTAGE_MINGW_HEADERS}")
link_directories("${OFFSTAGE_MINGW_PREFIX}/lib")

offstage_dependency(fmt::fmt LINK -lfmt)
offstage_dependency(glm::glm)
offstage_dependency(nlohmann_json::nlohmann_json)
offstage_dependency(GTest::gtest LINK -lgtest)
offstage_dependency(GTest::gmock LINK -lgmock GTest::gtest)
offstage_dependency(GTest::gtest_main LINK -lgtest_main GTest::gtest)

offstage_dependency(deps::zlib LINK -lz)
offstage_dependency(deps::assimp LINK -lassimp -lminizip -lpugixml deps::zlib)
offstage_dependency(deps::beast LINK -lssl -lcrypto ws2_32 mswsock crypt32)
offstage_dependency(deps::boost_process LINK ws2_32)
offstage_dependency(deps::cli11)
offstage_dependency(deps::crypto LINK -lcrypto ws2_32 crypt32)
# Microsoft's headers ask for a newer rpcndr.h than MinGW's, and use nothing that it lacks.
offstage_dependency(deps::d3d12 LINK d3dcompiler_47 dxgi dxguid INCLUDE "${OFFSTAGE_MINGW_HEADERS}/directx"
  DEFINE __REQUIRED_RPCNDR_H_VERSION__=475)
offstage_dependency(deps::draco LINK -ldraco)
offstage_dependency(deps::glfw LINK -lglfw3)
offstage_dependency(deps::isal LINK -lisal)
offstage_dependency(deps::lz4 LINK -llz4)
offstage_dependency(deps::meshoptimizer LINK -lmeshoptimizer)
offstage_dependency(deps::nanoflann)
offstage_dependency(deps::prometheus LINK -lprometheus-cpp -lcivetweb ws2_32
  DEFINE PROMETHEUS_CPP_CORE_STATIC_DEFINE PROMETHEUS_CPP_PULL_STATIC_DEFINE)
offstage_dependency(deps::protobuf LINK -lprotobuf)
offstage_dependency(deps::pugixml LINK -lpugixml)
offstage_dependency(deps::spdlog LINK -lspdlog fmt::fmt DEFINE SPDLOG_COMPILED_LIB SPDLOG_FMT_EXTERNAL)
offstage_dependency(deps::spng LINK -lspng deps::zlib DEFINE SPNG_STATIC)
offstage_dependency(deps::stb INCLUDE "${OFFSTAGE_MINGW_HEADERS}/stb")
offstage_dependency(deps::tbb LINK -ltbb12)
offstage_dependency(deps::tiff LINK -ltiff deps::zlib)
offstage_dependency(deps::turbojpeg LINK -lturbojpeg)
offstage_dependency(deps::utf8proc LINK -lutf8proc DEFINE UTF8PROC_STATIC)
offstage_dependency(deps::webp LINK -lwebpmux -lwebpdemux -lwebp)
offstage_dependency(deps::zip LINK -lzip deps::zlib DEFINE ZIP_STATIC)
offstage_dependency(deps::zstd LINK -lzstd)

block()
  set(lib "${OFFSTAGE_MINGW_PREFIX}/lib")
  file(GLOB openexr CONFIGURE_DEPENDS "${lib}/libOpenEXR*.a" "${lib}/libIlm*.a" "${lib}/libIex*.a" "${lib}/libImath*.a")
  file(GLOB grpc CONFIGURE_DEPENDS "${lib}/libgrpc*.a" "${lib}/libgpr.a" "${lib}/libupb.a"
    "${lib}/libaddress_sorting.a" "${lib}/libabsl_*.a")
  list(APPEND grpc -lprotobuf -lssl -lcrypto -lbcrypt -lcrypt32 -ldbghelp -liphlpapi -lws2_32)
  # The archives of each refer to one another in no particular order.
  foreach(group IN ITEMS openexr grpc)
    list(JOIN ${group} "," archives)
    set(${group} "-Wl,--start-group,${archives},-lz,--end-group")
  endforeach()
  offstage_dependency(deps::openexr LINK ${openexr} INCLUDE
    "${OFFSTAGE_MINGW_PREFIX}/include/OpenEXR" "${OFFSTAGE_MINGW_PREFIX}/include/Imath"
    "${OFFSTAGE_MINGW_HEADERS}/OpenEXR" "${OFFSTAGE_MINGW_HEADERS}/Imath")
  offstage_dependency(deps::grpc LINK ${grpc})
endblock()

# LLD links unoptimised C++ in a second, where GNU ld needs a minute. Debian's cross compiler ignores -fuse-ld.
add_link_options("-specs=${CMAKE_CURRENT_LIST_DIR}/mingw-lld.specs" -fno-use-linker-plugin)
