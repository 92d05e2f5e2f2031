offstage_library(import_samples
  SOURCES encoded_samples.cpp invariants.cpp mesh_samples.cpp samples.cpp scene_samples.cpp
  PUBLIC offstage_import offstage_scene GTest::gmock
  PRIVATE offstage_encode deps::draco deps::spng deps::turbojpeg deps::zip)
offstage_unoptimised(offstage_import_samples)

offstage_test(import
  SOURCES
    archive_test.cpp bad_input_test.cpp fbx_test.cpp formats_test.cpp gltf_geometry_test.cpp gltf_scene_test.cpp
    images_test.cpp mesh_files_test.cpp mtl_test.cpp obj_test.cpp ply_test.cpp printing_test.cpp stl_test.cpp
    urdf_test.cpp
  LIBRARIES offstage_import_samples deps::meshoptimizer)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  add_test(NAME example_models COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/examples_test.py")
endif()
