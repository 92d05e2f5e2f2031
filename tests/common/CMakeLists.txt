offstage_test(common SOURCES common_test.cpp LIBRARIES offstage_test_models)
