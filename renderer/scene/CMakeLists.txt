offstage_library(scene SOURCES shapes.cpp PUBLIC offstage_common glm::glm)
