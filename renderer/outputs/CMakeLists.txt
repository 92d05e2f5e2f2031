file(GLOB kinds CONFIGURE_DEPENDS *.cpp)
offstage_library(outputs SOURCES ${kinds} PUBLIC offstage_encode offstage_scene)
