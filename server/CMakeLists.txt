# Jobs, assets and frame messages: everything that needs no GPU.
offstage_library(jobs
  SOURCES
    admission.cpp fair_pool.cpp
    asset_cache.cpp assets.cpp environment_disk.cpp field.cpp frame_message.cpp frame_queue.cpp importers.cpp job.cpp
    limit_settings.cpp log.cpp objects.cpp settings.cpp validate.cpp workload.cpp
  PUBLIC offstage_wire offstage_sandbox offstage_scene
  PRIVATE offstage_encode deps::spdlog)
target_compile_definitions(offstage_jobs PUBLIC OFFSTAGE_VERSION="${PROJECT_VERSION}")

offstage_generate_proto(health "${CMAKE_CURRENT_SOURCE_DIR}" google/rpc/error_info.proto grpc/health/v1/health.proto)
add_library(offstage_health STATIC ${health})
target_link_libraries(offstage_health PUBLIC offstage_proto)
set_target_properties(offstage_health PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
offstage_unoptimised(offstage_health)

if(NOT TARGET offstage_frame)
  return()
endif()

# The calls. Their work is all in the libraries.
offstage_library(service
  SOURCES
    batch.cpp context.cpp info.cpp metrics.cpp reception.cpp render_service.cpp renderer_host.cpp
    preview_camera.cpp preview_outbox.cpp preview_scene.cpp preview_service.cpp preview_window.cpp
  PUBLIC offstage_jobs offstage_frame
  PRIVATE offstage_encode offstage_present deps::prometheus)
offstage_unoptimised(offstage_service)

add_executable(offstage-server access.cpp access_options.cpp command_line.cpp lifetime.cpp load_options.cpp main.cpp
  metrics_port.cpp process_${OFFSTAGE_OS}.cpp)
target_link_libraries(offstage-server PRIVATE offstage_options offstage_health offstage_service deps::cli11
  deps::prometheus)
offstage_unoptimised(offstage-server)
# With add_dependencies, even compiling the server would wait for the decoder to link.
set_target_properties(offstage-server PROPERTIES LINK_DEPENDS $<TARGET_FILE:offstage-decoder>)
