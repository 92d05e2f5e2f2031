offstage_library(gpu
  SOURCES
    device/buffer_view.cpp device/command_list.cpp device/descriptors.cpp device/device.cpp device/mesh_draws.cpp
    device/mirror.cpp device/queue.cpp device/readback.cpp device/resources.cpp device/upload_lists.cpp
    device/upload_ring.cpp
    graph/area_resolve.cpp graph/checked_pass.cpp graph/graph.cpp graph/pass_executor.cpp graph/probe.cpp
    graph/resource_pool.cpp graph/together.cpp
    pipeline/bytecode.cpp pipeline/pipelines.cpp
    runtime/adapter.cpp runtime/hresult.cpp runtime/runtime_${OFFSTAGE_OS}.cpp
  PUBLIC offstage_check offstage_plan)
offstage_shaders(offstage_gpu graph/area_resolve.hlsl)

if(WIN32)
  target_sources(offstage_gpu PRIVATE runtime/dxgi_adapters_windows.cpp)
endif()

# Shaders in the disk cache are known by a hash of the patches to their compiler too.
file(GLOB patches "${PROJECT_SOURCE_DIR}/cmake/Vkd3d.cmake" "${PROJECT_SOURCE_DIR}/cmake/vkd3d/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patches})
set(all "")
foreach(patch IN LISTS patches)
  file(SHA256 "${patch}" hash)
  string(SHA256 all "${all}${hash}")
endforeach()
set_source_files_properties(pipeline/pipelines.cpp PROPERTIES COMPILE_DEFINITIONS OFFSTAGE_COMPILER_PATCHES="${all}")
