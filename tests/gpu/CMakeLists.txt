offstage_test(gpu
  SOURCES bytecode_test.cpp device_test.cpp fixture.cpp frame_test.cpp graph_test.cpp passes_test.cpp
  LIBRARIES offstage_gpu offstage_plan_summary offstage_test_support)
