offstage_test(rays
  SOURCES layers_test.cpp paths_test.cpp traverse_test.cpp ../pictures/pixels.cpp
  LIBRARIES offstage_rays offstage_test_support)
