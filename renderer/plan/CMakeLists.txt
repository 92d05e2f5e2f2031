offstage_library(plan SOURCES accesses.cpp plan.cpp report.cpp PUBLIC offstage_common deps::d3d12)
