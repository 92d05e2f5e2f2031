offstage_test(common SOURCES common_test.cpp memory_test.cpp LIBRARIES offstage_test_models)
