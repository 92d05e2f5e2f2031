# Run by `cmake --install`: installs the client's headers, and all that they include, as <offstage/NAME.h>.
# In the repository they include each other by names such as "common/error.h", which another project may have too.

set(pending client/lib/client.h client/lib/job_file.h client/lib/json.h client/lib/preview.h common/files.h
  common/text.h)
set(own_header "#include \"(client/lib|common|proto)/([a-z0-9_]+\\.h)\"")
set(staged "")
while(pending)
  list(POP_FRONT pending header)
  cmake_path(GET header FILENAME name)
  list(FIND staged "${STAGE}/${name}" at)
  if(at EQUAL -1)
    file(READ "${ROOT}/${header}" text)
    string(REGEX MATCHALL "${own_header}" included "${text}")
    list(TRANSFORM included REPLACE "${own_header}" "\\1/\\2")
    list(APPEND pending ${included})
    string(REGEX REPLACE "${own_header}" "#include \"offstage/\\2\"" text "${text}")
    file(WRITE "${STAGE}/${name}" "${text}")
    list(APPEND staged "${STAGE}/${name}")
  endif()
endwhile()
file(INSTALL ${staged} DESTINATION "${CMAKE_INSTALL_PREFIX}/include/offstage")
