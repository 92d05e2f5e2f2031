# offstage_generate_proto(VARIABLE ROOT [GRPC] file...) appends the C++ generated from ROOT/file to VARIABLE.
# It is included as "offstage/v1/job.pb.h".
function(offstage_generate_proto variable root)
  cmake_parse_arguments(PARSE_ARGV 2 arg "GRPC" "" "")
  set(out "${PROJECT_BINARY_DIR}/generated")
  file(MAKE_DIRECTORY "${out}")
  set(sources ${${variable}})
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    string(REGEX REPLACE "\\.proto$" "" stem "${out}/${file}")
    set(outputs "${stem}.pb.cc" "${stem}.pb.h")
    set(flags "--cpp_out=${out}")
    if(arg_GRPC)
      list(APPEND outputs "${stem}.grpc.pb.cc" "${stem}.grpc.pb.h")
      list(APPEND flags "--grpc_out=${out}" "--plugin=protoc-gen-grpc=${OFFSTAGE_GRPC_PLUGIN}")
    endif()
    add_custom_command(OUTPUT ${outputs} DEPENDS "${root}/${file}" VERBATIM
      COMMAND "${OFFSTAGE_PROTOC}" "-I${root}" ${flags} "${root}/${file}")
    list(APPEND sources ${outputs})
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# The messages and service stubs.
offstage_generate_proto(generated "${CMAKE_CURRENT_SOURCE_DIR}"
  offstage/v1/error.proto
  offstage/v1/frame.proto
  offstage/v1/job.proto
  offstage/v1/model.proto)
offstage_generate_proto(generated "${CMAKE_CURRENT_SOURCE_DIR}" GRPC
  offstage/v1/preview.proto
  offstage/v1/service.proto
)
add_library(offstage_proto STATIC ${generated})
target_include_directories(offstage_proto SYSTEM PUBLIC "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(offstage_proto PUBLIC deps::grpc)
set_target_properties(offstage_proto PROPERTIES COMPILE_WARNING_AS_ERROR OFF)

# What the server and its clients share besides.
offstage_library(wire SOURCES credentials.cpp job_names.cpp merge.cpp sha256.cpp shared_memory_${OFFSTAGE_OS}.cpp
  status.cpp utf8.cpp
  PUBLIC offstage_common offstage_proto PRIVATE deps::crypto nlohmann_json::nlohmann_json)
