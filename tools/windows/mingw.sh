# shellcheck shell=bash
# Where the MinGW build finds its libraries.
# shellcheck source=tools/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.sh"
# shellcheck source=tools/lib/debian.sh
source "$root/tools/lib/debian.sh"

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
mingw=$cache/mingw-$release
export OFFSTAGE_MINGW_PREFIX=$mingw/prefix
export OFFSTAGE_MINGW_HEADERS=$mingw/headers

# Gathers the host's headers that hold nothing of Linux, since /usr/include as a whole would shadow MinGW's C
# library. They serve the header-only libraries, and let every file compile before any library is cross-built.
link_portable_headers() {
  local header
  mkdir -p "$OFFSTAGE_MINGW_HEADERS"
  for header in /usr/include/{absl,boost,CLI,directx,draco,dxguids,fmt,GLFW,glm,gmock,google,grpc,grpcpp,gtest} \
    /usr/include/{Imath,isa-l,isa-l.h,meshoptimizer.h,nlohmann,OpenEXR,spdlog,spng.h,stb,turbojpeg.h} \
    /usr/include/{assimp,lz4.h,minizip,nanoflann.hpp,pugiconfig.hpp,pugixml.hpp,utf8,utf8.h,zstd.h,zstd_errors.h} \
    /usr/include/{oneapi,prometheus,utf8proc.h,webp,zconf.h,zip.h,zipconf.h,zlib.h} /usr/include/*-linux-gnu/tiff*.h; do
    ln -sfn "$header" "$OFFSTAGE_MINGW_HEADERS/${header##*/}"
  done
  mkdir -p "$OFFSTAGE_MINGW_HEADERS/openssl"
  ln -sf /usr/include/openssl/* /usr/include/*-linux-gnu/openssl/* "$OFFSTAGE_MINGW_HEADERS/openssl"

  # Draco is cross-built without its transcoder, which changes the layout of its classes.
  local features=$OFFSTAGE_MINGW_PREFIX/include/draco/draco_features.h
  mkdir -p "${features%/*}"
  [[ -f $features ]] || grep -v TRANSCODER /usr/include/draco/draco_features.h >"$features"
}

configure_mingw() {
  install_packages packages packages-test packages-windows
  link_portable_headers
  mkdir -p "$OFFSTAGE_MINGW_PREFIX"/{include/{Imath,OpenEXR},lib} # CMake refuses include folders that do not exist.
  configure mingw build-mingw
}
