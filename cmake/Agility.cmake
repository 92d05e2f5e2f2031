# The Agility SDK: a current Direct3D 12 runtime and debug layer in bin/D3D12, which Windows loads in place of an older
# one of its own. It is vcpkg.json's feature "agility". Nothing links to it: the programs name it in two exports.

set(agility_folder "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/D3D12")
if("agility" IN_LIST VCPKG_MANIFEST_FEATURES)
  find_package(directx12-agility CONFIG REQUIRED)
  file(MAKE_DIRECTORY "${agility_folder}")
  foreach(part IN ITEMS Core Layers)
    get_target_property(dll Microsoft::DirectX12-${part} IMPORTED_LOCATION_RELEASE)
    cmake_path(GET dll FILENAME name)
    file(COPY_FILE "${dll}" "${agility_folder}/${name}" ONLY_IF_DIFFERENT)
  endforeach()
  set_source_files_properties("${PROJECT_SOURCE_DIR}/renderer/gpu/runtime/runtime_windows.cpp"
    TARGET_DIRECTORY offstage_gpu PROPERTIES COMPILE_DEFINITIONS OFFSTAGE_AGILITY)
else()
  file(REMOVE_RECURSE "${agility_folder}")
endif()
