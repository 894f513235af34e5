find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET yaml-0.1 libxxhash zlib libzstd json-c libelf)
find_library(IBERTY_LIBRARY iberty REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(common STATIC ${sources})
target_include_directories(common PUBLIC . ${PROJECT_SOURCE_DIR})
target_compile_definitions(common PUBLIC BOLTPROF_VERSION="${PROJECT_VERSION}")
target_link_libraries(common PUBLIC PkgConfig::LIBRARIES ${IBERTY_LIBRARY} Threads::Threads m ${CMAKE_DL_LIBS})

# The style and the script of the HTML page become C strings.
foreach(kind css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.${kind})
  file(READ report/page.${kind} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," ${kind} ${bytes})
endforeach()
file(CONFIGURE OUTPUT generated/page_assets.h @ONLY
     CONTENT "static const char PAGE_CSS[] = {@css@0}, PAGE_JS[] = {@js@0};\n")
target_include_directories(common PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# These are loaded by name when a binary is opened (binary/libraries.h), and so are not linked.
foreach(name dw Zydis capstone)
  string(TOUPPER ${name} upper)
  find_library(${upper}_LIBRARY ${name} REQUIRED)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${upper}_LIBRARY} OUTPUT_VARIABLE headers)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "${${upper}_LIBRARY} is not a shared library")
  endif()
  set_property(SOURCE binary/libraries.c APPEND PROPERTY COMPILE_DEFINITIONS SONAME_${upper}="${CMAKE_MATCH_1}")
  list(APPEND loaded ${CMAKE_MATCH_1})
endforeach()
set(BOLTPROF_LOADED_LIBRARIES ${loaded} PARENT_SCOPE)
