# The formats that have decoders of their own, and every format through the clients.
if(TARGET offstage-decoder-step AND TARGET offstage-decoder-usd)
  add_executable(write_step write_step.cpp)
  find_library(OFFSTAGE_OCCT_TKPrim TKPrim REQUIRED)
  target_link_libraries(write_step PRIVATE offstage_options fmt::fmt deps::occt "${OFFSTAGE_OCCT_TKPrim}")
  offstage_pytest(formats)
endif()
