add_subdirectory(golden)
