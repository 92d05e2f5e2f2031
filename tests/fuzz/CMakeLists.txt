offstage_library(fuzz_assets
  SOURCES asset_targets.cpp seeds.cpp
  PUBLIC offstage_decoded offstage_import_samples
  PRIVATE deps::meshoptimizer)
offstage_unoptimised(offstage_fuzz_assets)

if(OFFSTAGE_SERVICE)
  offstage_library(fuzz_jobs SOURCES http_target.cpp job_target.cpp
    PUBLIC offstage_fuzz_assets offstage_http_requests PRIVATE deps::beast)
  offstage_unoptimised(offstage_fuzz_jobs)
  offstage_test(property SOURCES property_test.cpp LIBRARIES offstage_fuzz_jobs)
endif()

# Without OFFSTAGE_FUZZERS they are only declared, so that clang-tidy knows how to read them.
foreach(target IN ITEMS Model Picture Answer Job Http)
  set(library offstage_fuzz_assets)
  if(target MATCHES "Job|Http")
    set(library offstage_fuzz_jobs)
  endif()
  if(NOT TARGET ${library})
    continue()
  endif()
  string(TOLOWER fuzz_${target} program)
  add_executable(${program} EXCLUDE_FROM_ALL fuzzer.cpp)
  target_compile_definitions(${program} PRIVATE OFFSTAGE_FUZZ_TARGET=k${target}Target)
  target_link_libraries(${program} PRIVATE offstage_options ${library})
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
endforeach()

if(OFFSTAGE_FUZZERS)
  # The code whose coverage guides them.
  foreach(library IN ITEMS named_files import decoded jobs job_files http_requests)
    target_compile_options(offstage_${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  foreach(file IN ITEMS animation deform extent framing model_pose pose)
    set_property(SOURCE "${PROJECT_SOURCE_DIR}/renderer/scene/${file}.cpp" TARGET_DIRECTORY offstage_scene
      PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  endforeach()
endif()
