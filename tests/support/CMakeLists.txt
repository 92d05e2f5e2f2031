# offstage_test_models needs no GPU; offstage_test_support adds the shared renderer.
offstage_library(test_models SOURCES expect.cpp models.cpp PUBLIC offstage_scene GTest::gmock)
offstage_library(test_support SOURCES rendering.cpp
  PUBLIC offstage_test_models $<TARGET_NAME_IF_EXISTS:offstage_frame> PRIVATE offstage_encode offstage_import)
offstage_unoptimised(offstage_test_models)
offstage_unoptimised(offstage_test_support)
