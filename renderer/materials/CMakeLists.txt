offstage_library(materials SOURCES brdf_table.cpp material.cpp PUBLIC offstage_residency)
