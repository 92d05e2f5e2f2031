offstage_library(common
  SOURCES error.cpp files.cpp memory_${OFFSTAGE_OS}.cpp memory_gate.cpp text.cpp thread_pool.cpp
  PUBLIC fmt::fmt Threads::Threads PRIVATE deps::tbb deps::utf8proc)
