offstage_test(scene SOURCES environment_test.cpp framing_test.cpp pose_test.cpp LIBRARIES offstage_test_models)
