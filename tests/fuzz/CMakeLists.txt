if(OFFSTAGE_FUZZERS)
  # The code whose coverage guides them.
  foreach(library IN ITEMS named_files import jobs)
    target_compile_options(offstage_${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
