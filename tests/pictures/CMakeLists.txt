offstage_test(pictures
  SOURCES
    area_test.cpp camera_test.cpp display_test.cpp filtering_test.cpp glass_test.cpp light_test.cpp material_test.cpp
    mesh_test.cpp output_test.cpp pixels.cpp points_test.cpp residency_test.cpp shadow_test.cpp tiles_test.cpp
  LIBRARIES offstage_import offstage_test_support)

# Every picture must be right whichever way a frame is shaded.
add_test(NAME pictures_forward COMMAND pictures_test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_property(TEST pictures_forward APPEND PROPERTY LABELS renderer)
set_property(TEST pictures_forward APPEND PROPERTY ENVIRONMENT OFFSTAGE_TEST_SHADING=forward)
set_property(TEST pictures APPEND PROPERTY ENVIRONMENT OFFSTAGE_TEST_SHADING=visibility)

offstage_test(visibility SOURCES pixels.cpp scene_bytes_test.cpp visibility_test.cpp LIBRARIES offstage_test_support)
