offstage_library(residency SOURCES cache.cpp uploads.cpp PUBLIC offstage_gpu offstage_scene)
