find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
find_program(PYTHON python3)
if(NOT CMOCKA_FOUND OR NOT PYTHON)
  message(WARNING "The tests need cmocka and python3 and are left out; scripts/test installs both.")
  return()
endif()

# unit/test_X.c tests the library; unit/PROGRAM/test_X.c also links that program's parts.
file(GLOB_RECURSE units CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${units})
  get_filename_component(name ${source} NAME_WE)
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(program ${folder} NAME)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE common $<TARGET_NAME_IF_EXISTS:${program}-parts> PkgConfig::CMOCKA)
  add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_executable(print-cfg print_cfg.c)
target_link_libraries(print-cfg PRIVATE common)

file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli/${name} COMMAND ${PYTHON} -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT
    "BOLTPROF_BIN=${PROJECT_BINARY_DIR}/bin;BOLTPROF_SANITIZE=${BOLTPROF_SANITIZE}")
endforeach()

add_subdirectory(fuzz)
