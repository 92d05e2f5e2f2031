# The distribution's libraries, and vkd3d for Direct3D 12.

find_package(PkgConfig REQUIRED)

# offstage_pkg_config(NAME module...) makes deps::NAME.
function(offstage_pkg_config name)
  if(NOT ${name}_FOUND)
    pkg_check_modules(${name} REQUIRED ${ARGN})
  endif()
  offstage_dependency(deps::${name} LINK ${${name}_LDFLAGS} INCLUDE ${${name}_INCLUDE_DIRS})
endfunction()

find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(spdlog REQUIRED)
find_package(Vulkan REQUIRED)

offstage_pkg_config(assimp assimp)
offstage_pkg_config(crypto libcrypto)
offstage_pkg_config(glfw glfw3)
offstage_pkg_config(isal libisal)
offstage_pkg_config(lz4 liblz4)
offstage_pkg_config(openexr OpenEXR)
offstage_pkg_config(pugixml pugixml)
offstage_pkg_config(seccomp libseccomp)
offstage_pkg_config(spng spng)
offstage_pkg_config(tbb tbb)
offstage_pkg_config(tiff libtiff-4)
offstage_pkg_config(turbojpeg libturbojpeg)
offstage_pkg_config(utf8proc libutf8proc)
offstage_pkg_config(webp libwebp libwebpmux libwebpdemux)
offstage_pkg_config(x11 x11)
offstage_pkg_config(zip libzip)
offstage_pkg_config(zlib zlib)
offstage_pkg_config(zstd libzstd)
offstage_dependency(deps::meshoptimizer LINK meshoptimizer::meshoptimizer)
offstage_dependency(deps::spdlog LINK spdlog::spdlog)

# Debian 13's draco.pc names a folder that does not exist.
find_library(OFFSTAGE_DRACO_LIBRARY draco REQUIRED)
offstage_dependency(deps::draco LINK "${OFFSTAGE_DRACO_LIBRARY}")

find_path(OFFSTAGE_NANOFLANN_INCLUDE nanoflann.hpp REQUIRED)
offstage_dependency(deps::nanoflann INCLUDE "${OFFSTAGE_NANOFLANN_INCLUDE}")

find_path(OFFSTAGE_STB_INCLUDE stb_image_write.h PATH_SUFFIXES stb REQUIRED)
offstage_dependency(deps::stb INCLUDE "${OFFSTAGE_STB_INCLUDE}")

include(Vkd3d)
find_path(OFFSTAGE_DIRECTX_INCLUDE directx/d3d12.h REQUIRED)
offstage_dependency(deps::d3d12 LINK vkd3d Vulkan::Vulkan ${CMAKE_DL_LIBS}
  INCLUDE "${OFFSTAGE_DIRECTX_INCLUDE}/wsl/stubs" "${OFFSTAGE_DIRECTX_INCLUDE}/directx")

if(OFFSTAGE_SERVICE)
  find_package(Boost CONFIG REQUIRED)
  offstage_dependency(deps::boost_process LINK Boost::headers)
  offstage_pkg_config(ssl libssl)
  offstage_dependency(deps::beast LINK Boost::headers deps::ssl deps::crypto)
  find_package(CLI11 REQUIRED)
  offstage_dependency(deps::cli11 LINK CLI11::CLI11)
  offstage_pkg_config(prometheus prometheus-cpp-pull)
  offstage_pkg_config(protobuf protobuf)
  if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
    # With this macro, protobuf's headers lay out a map differently from the packaged library.
    target_compile_options(deps::protobuf INTERFACE -U__SANITIZE_THREAD__)
  endif()
  block()
    # Following every path through Abseil's modules takes pkgconf half a minute.
    set(PKG_CONFIG_ARGN --maximum-traverse-depth=6)
    offstage_pkg_config(grpc grpc++)
  endblock()
  # Reflection registers itself from a static constructor, so nothing names it to the linker.
  target_link_libraries(deps::grpc INTERFACE deps::protobuf -Wl,--push-state,--no-as-needed,-lgrpc++_reflection,--pop-state)
endif()

if(OFFSTAGE_TESTS)
  find_package(GTest REQUIRED)
endif()
