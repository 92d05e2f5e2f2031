offstage_library(common SOURCES error.cpp files.cpp thread_pool.cpp PUBLIC fmt::fmt Threads::Threads)
