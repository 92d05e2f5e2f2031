# offstage-decoder-step. The libraries that read STEP were merged and renamed in OpenCASCADE 7.8.
find_path(OFFSTAGE_OCCT_INCLUDE STEPCAFControl_Reader.hxx PATH_SUFFIXES opencascade REQUIRED)
set(libraries "")
foreach(names IN ITEMS TKBRep TKernel TKG3d TKLCAF TKMath TKMesh TKTopAlgo TKXCAF TKXSBase
    "TKDESTEP;TKSTEP" "TKDESTEP;TKSTEPBase" "TKDESTEP;TKXDESTEP")
  list(GET names -1 name)
  find_library(OFFSTAGE_OCCT_${name} NAMES ${names} REQUIRED)
  list(APPEND libraries "${OFFSTAGE_OCCT_${name}}")
endforeach()
offstage_dependency(deps::occt LINK ${libraries} INCLUDE "${OFFSTAGE_OCCT_INCLUDE}")
set_target_properties(deps::occt PROPERTIES IMPORTED_GLOBAL ON)

add_executable(offstage-decoder-step assembly.cpp main.cpp)
target_link_libraries(offstage-decoder-step PRIVATE offstage_options offstage_serve deps::occt)
add_dependencies(decoders offstage-decoder-step)
