offstage_library(sensor SOURCES capture.cpp flow.cpp lens.cpp lens_map.cpp remap.cpp silhouettes.cpp
  PUBLIC offstage_outputs)
