offstage_test(corpus
  SOURCES corpus_test.cpp file_pictures_test.cpp outline.cpp
  LIBRARIES offstage_import_samples offstage_test_support)

# The corpus has no model packed with meshopt, so gltfpack packs the project's own.
find_program(GLTFPACK gltfpack)
if(GLTFPACK)
  foreach(model IN ITEMS showroom gallery/sprout)
    cmake_path(GET model FILENAME name)
    set(source "${PROJECT_SOURCE_DIR}/examples/${model}.glb")
    add_custom_command(OUTPUT ${name}-quantised.glb ${name}-meshopt.glb ${name}-filtered.glb
      COMMAND "${GLTFPACK}" -i "${source}" -o ${name}-quantised.glb
      COMMAND "${GLTFPACK}" -i "${source}" -o ${name}-meshopt.glb -c
      COMMAND "${GLTFPACK}" -i "${source}" -o ${name}-filtered.glb -cc
      DEPENDS "${source}" VERBATIM)
    target_sources(corpus_test PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}-filtered.glb")
  endforeach()
  set_tests_properties(corpus PROPERTIES ENVIRONMENT "OFFSTAGE_TEST_PACKED_MODELS=${CMAKE_CURRENT_BINARY_DIR}")
endif()

# So that CTest lists the corpus as skipped, which it would not do for some tests of a program that passes.
add_test(NAME corpus_present COMMAND corpus_test --gtest_filter=Corpus.IsThere WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(corpus_present PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
