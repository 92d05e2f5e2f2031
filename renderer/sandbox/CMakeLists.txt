# What crosses between the server and a decoder.
offstage_library(decoded SOURCES protocol.cpp validate.cpp wire.cpp PUBLIC offstage_named_files glm::glm)
target_compile_definitions(offstage_decoded PRIVATE OFFSTAGE_VERSION="${PROJECT_VERSION}")

# A decoder's end, and the program.
offstage_library(confine SOURCES confine_${OFFSTAGE_OS}.cpp
  PUBLIC offstage_decoded PRIVATE $<TARGET_NAME_IF_EXISTS:deps::seccomp>)
offstage_library(serve SOURCES serve.cpp PUBLIC offstage_import PRIVATE offstage_confine)
if(NOT WIN32)
  # Otherwise every child would look up again each symbol that it uses.
  target_link_options(offstage_serve INTERFACE LINKER:-z,now)
endif()
add_executable(offstage-decoder main.cpp)
target_link_libraries(offstage-decoder PRIVATE offstage_options offstage_serve)
add_custom_target(decoders DEPENDS offstage-decoder)  # And those of import/step and import/usd.

# The server's end.
offstage_library(sandbox SOURCES decoder.cpp launcher_${OFFSTAGE_OS}.cpp PUBLIC offstage_decoded)
