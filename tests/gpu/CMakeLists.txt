offstage_test(gpu
  SOURCES device_test.cpp fixture.cpp frame_test.cpp passes_test.cpp
  LIBRARIES offstage_gpu offstage_plan_summary offstage_test_support)
