offstage_library(model_invariants SOURCES invariants.cpp PUBLIC offstage_import)
offstage_unoptimised(offstage_model_invariants)

offstage_test(import
  SOURCES
    bad_input_test.cpp encoded_samples.cpp gltf_geometry_test.cpp gltf_scene_test.cpp images_test.cpp
    mesh_files_test.cpp samples.cpp
  LIBRARIES offstage_model_invariants offstage_encode deps::draco deps::meshoptimizer deps::spng deps::turbojpeg deps::zip)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  add_test(NAME example_models COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/examples_test.py")
endif()
