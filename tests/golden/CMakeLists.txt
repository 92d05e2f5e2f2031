offstage_test(golden SOURCES golden_test.cpp scenes.cpp LIBRARIES offstage_golden offstage_import offstage_test_support)
set_source_files_properties(golden_test.cpp PROPERTIES COMPILE_DEFINITIONS OFFSTAGE_VERSION="${PROJECT_VERSION}")
