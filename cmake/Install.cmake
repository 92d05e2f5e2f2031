# What `cmake --install` installs: the component "programs", and "client" for other projects' C++.

set(programs offstage offstage-decoder offstage-server)
foreach(decoder IN ITEMS offstage-decoder-step offstage-decoder-usd)
  if(TARGET ${decoder})
    list(APPEND programs ${decoder})
  endif()
endforeach()
if(OFFSTAGE_USD)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/offstage/usd" DESTINATION lib/offstage COMPONENT programs)
  install(DIRECTORY "${OFFSTAGE_USD}/licences/" DESTINATION share/doc/offstage/usd COMPONENT programs OPTIONAL)
endif()
install(TARGETS ${programs} RUNTIME DESTINATION bin COMPONENT programs)
install(FILES CHANGELOG.md README.md THIRD-PARTY-NOTICES.md DESTINATION share/doc/offstage COMPONENT programs)
install(DIRECTORY docs deploy DESTINATION share/doc/offstage COMPONENT programs PATTERN debian EXCLUDE)

if(WIN32)
  # vcpkg puts the libraries that the programs need beside them. The Agility SDK's are in D3D12, below.
  install(DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/" DESTINATION bin COMPONENT programs
    FILES_MATCHING PATTERN *.dll)
else()
  # The build folder has the same layout, so one search path serves both. A path that CMake rewrites when it installs
  # is padded with empty entries until then, and those would load libraries from the current folder.
  set_target_properties(offstage-server PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/offstage")
  set_target_properties(${programs} vkd3d PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS vkd3d LIBRARY DESTINATION lib/offstage COMPONENT programs)
  install(FILES "${OFFSTAGE_WINE_SOURCE}/libs/vkd3d/AUTHORS" "${OFFSTAGE_WINE_SOURCE}/libs/vkd3d/COPYING"
    DESTINATION share/doc/offstage/vkd3d COMPONENT programs)
  install(FILES /usr/share/common-licenses/LGPL-2.1 DESTINATION share/doc/offstage/vkd3d COMPONENT programs OPTIONAL)
  install(FILES deploy/offstage.service DESTINATION lib/systemd/system COMPONENT programs)
endif()

# The client and what it uses of the project, as one library.
set(parts offstage_client offstage_common offstage_named_files offstage_proto offstage_wire)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(offstage-client STATIC ${objects})
set_target_properties(offstage-client PROPERTIES EXPORT_NAME client LINKER_LANGUAGE CXX)
target_compile_features(offstage-client INTERFACE cxx_std_20)
foreach(library IN ITEMS gRPC::grpc++ protobuf::libprotobuf fmt::fmt OpenSSL::Crypto Threads::Threads)
  target_link_libraries(offstage-client INTERFACE "$<INSTALL_INTERFACE:${library}>")
endforeach()
install(TARGETS offstage-client EXPORT OffstageTargets ARCHIVE DESTINATION lib COMPONENT client
  INCLUDES DESTINATION include)
install(EXPORT OffstageTargets NAMESPACE Offstage:: DESTINATION lib/cmake/Offstage COMPONENT client)

install(CODE "set(ROOT [[${PROJECT_SOURCE_DIR}]])\nset(STAGE [[${PROJECT_BINARY_DIR}/installed-headers]])"
  COMPONENT client)
install(SCRIPT cmake/InstallHeaders.cmake COMPONENT client)
install(DIRECTORY "${PROJECT_BINARY_DIR}/generated/offstage" proto/offstage DESTINATION include COMPONENT client
  FILES_MATCHING PATTERN *.h PATTERN *.proto)
install(FILES THIRD-PARTY-NOTICES.md DESTINATION share/doc/liboffstage-dev COMPONENT client)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(OffstageConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/OffstageConfig.cmake "${PROJECT_BINARY_DIR}/OffstageConfigVersion.cmake"
  DESTINATION lib/cmake/Offstage COMPONENT client)

# Builds all that is installed, and no tests.
add_custom_target(installed)
add_dependencies(installed ${programs} offstage-client)

if(NOT WIN32)
  include(Package)
endif()
