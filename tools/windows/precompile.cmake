# Injected into a library's own build (CMAKE_PROJECT_INCLUDE): precompiles HEADERS for TARGETS. Without
# optimisation, parsing the same headers again is most of what compiling these libraries costs.
# The targets' files that match OFFSTAGE_OMIT_SOURCES are left out.
function(offstage_precompile)
  list(TRANSFORM OFFSTAGE_PRECOMPILE_HEADERS REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  foreach(target IN LISTS OFFSTAGE_PRECOMPILE_TARGETS)
    target_precompile_headers(${target} PRIVATE ${OFFSTAGE_PRECOMPILE_HEADERS})
    if(OFFSTAGE_OMIT_SOURCES)
      get_target_property(sources ${target} SOURCES)
      list(FILTER sources EXCLUDE REGEX "${OFFSTAGE_OMIT_SOURCES}")
      set_property(TARGET ${target} PROPERTY SOURCES ${sources})
    endif()
  endforeach()
endfunction()

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  cmake_language(DEFER CALL offstage_precompile)
endif()
