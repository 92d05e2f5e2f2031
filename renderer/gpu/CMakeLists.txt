offstage_library(gpu
  SOURCES
    adapter.cpp area_resolve.cpp buffer_view.cpp bytecode.cpp checked_pass.cpp command_list.cpp descriptors.cpp
    device.cpp graph.cpp hresult.cpp pass_executor.cpp pipelines.cpp probe.cpp queue.cpp readback.cpp resources.cpp
    runtime_${OFFSTAGE_OS}.cpp texture_pool.cpp upload_ring.cpp
  PUBLIC offstage_check offstage_plan)
offstage_shaders(offstage_gpu area_resolve.hlsl)
if(WIN32)
  target_sources(offstage_gpu PRIVATE dxgi_adapters_windows.cpp)
endif()
