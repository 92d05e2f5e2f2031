offstage_library(materials SOURCES brdf_table.cpp key.cpp record.cpp PUBLIC offstage_residency)
