# What is installed beside the programs, and the Debian package: `cpack` in the build folder.
install(FILES man/boltprof.7 DESTINATION ${CMAKE_INSTALL_MANDIR}/man7)
install(FILES completions/_boltprof DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES README.md CHANGELOG.md ARCHITECTURE.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The boltprof authors")
set(CPACK_PACKAGE_DESCRIPTION "Five programs that merge, diff, show, check and import the profiles
of LLVM's post-link optimiser, and carry them to new builds.
They need neither BOLT nor perf.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS graphviz)
# Debian names a library's package after its file: libZydis.so.4.0 is in libzydis4.0.
string(TOLOWER "${BOLTPROF_LOADED_LIBRARIES}" loaded)
string(REPLACE ".so." "" loaded "${loaded}")
list(JOIN loaded ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
