# How the project's libraries, programs and tests are declared.

add_library(offstage_options INTERFACE)
target_include_directories(offstage_options INTERFACE "${PROJECT_SOURCE_DIR}")
if(MSVC)
  target_compile_options(offstage_options INTERFACE /W4 /utf-8 /permissive- /bigobj /Zc:preprocessor)
else()
  # Designated initialisers leave out the fields whose defaults are right.
  target_compile_options(offstage_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers)
endif()

if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN UNICODE _UNICODE _CRT_SECURE_NO_WARNINGS _WIN32_WINNT=0x0A00)
  # Readers recurse as deep as a model's nodes may nest, which the default of 1 or 2 MiB cannot hold.
  if(MSVC)
    target_link_options(offstage_options INTERFACE /STACK:16777216)
  else()
    target_link_options(offstage_options INTERFACE LINKER:--stack=16777216)
  endif()
  # What makes a program speak UTF-8.
  foreach(file IN ITEMS common/console_windows.cpp cmake/windows.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
    target_sources(offstage_options INTERFACE
      "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${PROJECT_SOURCE_DIR}/${file}>")
  endforeach()
elseif(OFFSTAGE_TESTS)
  add_library(keep_libraries OBJECT EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/tests/sanitizers/keep_libraries_linux.cpp")
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
    target_sources(offstage_options INTERFACE
      "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:keep_libraries>>")
  endif()
endif()

# offstage_library(NAME SOURCES file... [PUBLIC target...] [PRIVATE target...]) makes offstage_NAME.
function(offstage_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(offstage_${name} STATIC ${arg_SOURCES})
  target_link_libraries(offstage_${name} PUBLIC ${arg_PUBLIC} PRIVATE offstage_options ${arg_PRIVATE})
endfunction()

# Whether linking TARGET brings gRPC with it.
function(offstage_needs_grpc variable target)
  set(pending ${target})
  set(seen "")
  while(pending)
    list(POP_FRONT pending next)
    if(TARGET ${next} AND NOT next IN_LIST seen)
      list(APPEND seen ${next})
      get_target_property(linked ${next} LINK_LIBRARIES)
      list(APPEND pending ${linked})
      list(FILTER pending EXCLUDE REGEX "NOTFOUND$")
    endif()
  endwhile()
  if(deps::grpc IN_LIST seen)
    set(${variable} TRUE PARENT_SCOPE)
  else()
    set(${variable} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The tests that need no gRPC. They have the CTest label "renderer".
add_custom_target(renderer_tests)

# offstage_test(NAME SOURCES file... [LIBRARIES target...]) makes the program NAME_test and registers it with CTest.
function(offstage_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE offstage_options ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  offstage_unoptimised(${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  offstage_needs_grpc(service ${name}_test)
  if(NOT service)
    add_dependencies(renderer_tests ${name}_test)
    set_property(TEST ${name} APPEND PROPERTY LABELS renderer)
  endif()
endfunction()

# For tests, whose speed nobody sees: they compile several times faster. Nothing that ships may use it.
function(offstage_unoptimised target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

# A file named NAME_${OFFSTAGE_OS}.cpp is one half of a Linux and Windows pair.
if(WIN32)
  set(OFFSTAGE_OS windows)
else()
  set(OFFSTAGE_OS linux)
endif()

# offstage_pytest(NAME [VARIABLE=value...]) registers the current folder's Python tests, which run on Linux only.
function(offstage_pytest name)
  if(TARGET offstage-server AND NOT WIN32)
    add_test(NAME ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
      COMMAND "${PROJECT_SOURCE_DIR}/tools/python" -m pytest -p no:cacheprovider -ra "${CMAKE_CURRENT_SOURCE_DIR}")
    set(environment "OFFSTAGE_SERVER_PROGRAM=$<TARGET_FILE:offstage-server>" ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  endif()
endfunction()
