offstage_test(pictures
  SOURCES
    area_test.cpp camera_test.cpp display_test.cpp filtering_test.cpp glass_test.cpp light_test.cpp material_test.cpp
    mesh_test.cpp output_test.cpp pixels.cpp residency_test.cpp tiles_test.cpp
  LIBRARIES offstage_import offstage_test_support)
