# For tools/windows/check-shaders: the program that calls Microsoft's compiler, and the tests of its coverage check.
if(CMAKE_CROSSCOMPILING)
  add_executable(fxc fxc_windows.cpp)
  target_link_libraries(fxc PRIVATE d3dcompiler_47)
endif()
offstage_pytest(fxc)
