# Injected into a library's own build (CMAKE_PROJECT_INCLUDE): precompiles HEADERS for TARGETS. Without
# optimisation, parsing the same headers again is most of what compiling these libraries costs.
function(offstage_precompile)
  list(TRANSFORM OFFSTAGE_PRECOMPILE_HEADERS REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  foreach(target IN LISTS OFFSTAGE_PRECOMPILE_TARGETS)
    target_precompile_headers(${target} PRIVATE ${OFFSTAGE_PRECOMPILE_HEADERS})
  endforeach()
endfunction()

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  cmake_language(DEFER CALL offstage_precompile)
endif()
