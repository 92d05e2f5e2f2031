# Embeds HLSL in the programs. This file is also the script that does it.
#
# offstage_shaders(TARGET sky_box.hlsl ...) lets TARGET include "FOLDER/sky_box.hlsl.h", which defines the gpu::Shader
# offstage::shaders::kSkyBox. Includes name files from the repository's root; each is pasted in once, here, so that
# neither shader compiler needs a file system.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(offstage_shaders target)
    foreach(shader IN LISTS ARGN)
      set(header "${CMAKE_CURRENT_BINARY_DIR}/${shader}.h")
      add_custom_command(OUTPUT "${header}"
        COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${shader}"
                "-DHEADER=${header}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS "${shader}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" DEPFILE "${header}.d" VERBATIM)
      target_sources(${target} PRIVATE "${header}")
    endforeach()
    target_include_directories(${target} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}")
  endfunction()
  return()
endif()

cmake_minimum_required(VERSION 3.25)
file(READ "${SOURCE}" text)
string(REPLACE " " "\\ " included "${SOURCE}") # With an empty list, Ninja would build it every time.
while(text MATCHES "#include \"([^\"]+)\"")
  set(directive "${CMAKE_MATCH_0}")
  string(REPLACE " " "\\ " dependency "${ROOT}/${CMAKE_MATCH_1}")
  string(APPEND included " ${dependency}")
  file(READ "${ROOT}/${CMAKE_MATCH_1}" pasted)
  string(FIND "${text}" "${directive}" at)
  string(SUBSTRING "${text}" 0 ${at} before)
  string(SUBSTRING "${text}" ${at} -1 after)
  string(REPLACE "${directive}" "" after "${after}")
  set(text "${before}${pasted}${after}")
  list(APPEND directives "${directive}")
  foreach(done IN LISTS directives)
    string(REPLACE "${done}" "" text "${text}")
  endforeach()
endwhile()

cmake_path(GET SOURCE FILENAME name)
cmake_path(GET SOURCE STEM stem)
string(REPLACE "_" ";" words "${stem}")
set(constant k)
foreach(word IN LISTS words)
  string(SUBSTRING "${word}" 0 1 first)
  string(SUBSTRING "${word}" 1 -1 rest)
  string(TOUPPER "${first}" first)
  string(APPEND constant "${first}${rest}")
endforeach()

# As numbers, because MSVC limits the length of a string literal.
string(HEX "${text}" hex)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE "${HEADER}" "#pragma once
#include \"renderer/gpu/pipeline/pipelines.h\"
namespace offstage::shaders {
inline constexpr char ${constant}Source[] = {${bytes}};
inline constexpr gpu::Shader ${constant}{\"${name}\", {${constant}Source, sizeof ${constant}Source}};
}
")
string(REPLACE " " "\\ " output "${HEADER}")
file(WRITE "${HEADER}.d" "${output}: ${included}\n")
