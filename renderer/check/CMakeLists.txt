offstage_library(check SOURCES checker.cpp trace.cpp PUBLIC offstage_common deps::d3d12)
