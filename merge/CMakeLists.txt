boltprof_program(merge)

if(BOLTPROF_INSTALL_MERGE_FDATA)
  set(alias ${PROJECT_BINARY_DIR}/bin/merge-fdata)
  add_custom_command(TARGET boltprof-merge POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E create_symlink boltprof-merge ${alias})
  install(FILES ${alias} DESTINATION ${CMAKE_INSTALL_BINDIR})
endif()
