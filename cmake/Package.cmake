# The Debian packages, one for each component of Install.cmake. tools/package makes them.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_CONTACT "The Offstage project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "headless Direct3D 12 render service")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME offstage)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "Renders 3D models to pictures, with depth, normals and
ids, from the command line or over gRPC. It needs no GPU and no display.")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
# Nothing links the Vulkan driver that is the software adapter.
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS mesa-vulkan-drivers)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS "ffmpeg, haproxy")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_CONTROL_EXTRA
  "${PROJECT_SOURCE_DIR}/deploy/debian/postinst" "${PROJECT_SOURCE_DIR}/deploy/debian/prerm")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_CLIENT_PACKAGE_NAME liboffstage-dev)
set(CPACK_DEBIAN_CLIENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The C++ client: a static library, its headers, a CMake package and the
proto files.")
# gRPC's CMake package insists on its code generators.
set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS
  "libfmt-dev, libgrpc++-dev, liblz4-dev, libprotobuf-dev, libssl-dev, libutf8proc-dev, protobuf-compiler, \
protobuf-compiler-grpc")
set(CPACK_DEBIAN_CLIENT_PACKAGE_RECOMMENDS offstage)

include(CPack)
