offstage_library(encode SOURCES id_regions.cpp PUBLIC offstage_common)
