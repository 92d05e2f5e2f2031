if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
# The other project is compiled as this one is, which matters under sanitizers.
offstage_pytest(install "OFFSTAGE_BUILD=${PROJECT_BINARY_DIR}" "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}")
