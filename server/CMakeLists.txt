# Jobs, assets and frame messages: everything that needs no GPU.
offstage_library(jobs
  SOURCES
    assets/asset_cache.cpp assets/disk_cache.cpp assets/importers.cpp assets/intake.cpp
    dataset/bop.cpp dataset/coco.cpp dataset/dataset.cpp dataset/rigid_model.cpp
    job/camera.cpp job/field.cpp job/framed_view.cpp job/job.cpp job/job_assets.cpp job/keys.cpp job/limit_settings.cpp
    job/materials.cpp job/meshes.cpp job/model_info.cpp job/objects.cpp job/outputs.cpp job/postures.cpp job/settings.cpp
    job/transforms.cpp job/validate.cpp job/view_batch.cpp job/workload.cpp
    load/admission.cpp load/fair_pool.cpp
    observe/log.cpp
    run/frame_message.cpp run/frame_queue.cpp run/shared_ring.cpp run/stacks.cpp
  PUBLIC offstage_wire offstage_sandbox offstage_sensor
  PRIVATE offstage_encode offstage_geometry deps::spdlog nlohmann_json::nlohmann_json)
target_compile_definitions(offstage_jobs PUBLIC OFFSTAGE_VERSION="${PROJECT_VERSION}")

offstage_generate_proto(health "${CMAKE_CURRENT_SOURCE_DIR}/rpc" google/rpc/error_info.proto grpc/health/v1/health.proto)
add_library(offstage_health STATIC ${health})
target_link_libraries(offstage_health PUBLIC offstage_proto)
set_target_properties(offstage_health PROPERTIES COMPILE_WARNING_AS_ERROR OFF)

# The calls, and what they share.
offstage_library(service
  SOURCES
    context.cpp
    devices/renderer_host.cpp
    observe/call_record.cpp observe/info.cpp observe/metrics.cpp
    preview/camera.cpp preview/outbox.cpp preview/scene.cpp preview/window.cpp
    rpc/preview_service.cpp rpc/render_service.cpp
    run/batch.cpp run/drawer.cpp run/gpu_access.cpp run/jobs.cpp
  PUBLIC offstage_jobs offstage_frame
  PRIVATE offstage_encode offstage_present deps::prometheus)

# From a socket to a job, which needs no GPU either.
offstage_library(http_requests SOURCES http/port.cpp http/query.cpp http/web_pages.cpp
  PUBLIC offstage_jobs offstage_job_files PRIVATE deps::beast)

offstage_library(http SOURCES http/files_response.cpp http/routes.cpp
  PUBLIC offstage_http_requests offstage_service PRIVATE deps::zip nlohmann_json::nlohmann_json)

add_executable(offstage-server
  app/access_options.cpp app/command_line.cpp app/lifetime.cpp app/load_options.cpp app/main.cpp
  app/process_${OFFSTAGE_OS}.cpp observe/metrics_port.cpp rpc/access.cpp)
target_link_libraries(offstage-server PRIVATE offstage_options offstage_health offstage_http offstage_service
  deps::cli11 deps::prometheus)
# With add_dependencies, even compiling the server would wait for the decoder to link.
set_target_properties(offstage-server PROPERTIES LINK_DEPENDS $<TARGET_FILE:offstage-decoder>)
