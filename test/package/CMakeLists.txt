find_package(PkgConfig REQUIRED)

# The scripts read their settings from the environment. Status 77 means that this machine lacks a tool.
function(add_script_test name script)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set(settings CXX=${CMAKE_CXX_COMPILER} CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND}
    CMAKE_GENERATOR=${CMAKE_GENERATOR} PKG_CONFIG=${PKG_CONFIG_EXECUTABLE} SOURCE=${PROJECT_SOURCE_DIR}
    BUILD=${PROJECT_BINARY_DIR} PACKAGES=${CMAKE_CURRENT_BINARY_DIR}/packages LIBDIR=${CMAKE_INSTALL_LIBDIR}
    BINDIR=${CMAKE_INSTALL_BINDIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${settings}" SKIP_RETURN_CODE 77)
endfunction()

add_script_test(package.pack pack.sh)
set_tests_properties(package.pack PROPERTIES FIXTURES_SETUP packages)
set(users consumers)
if(TARGET arrayfuse-dist)
  list(APPEND users dist)
endif()
if(AF_INSTALL_ARRAYFIRE_COMPAT)
  list(APPEND users drop_in)
  if(TARGET c_numerics_test)
    list(APPEND users python)
  endif()
endif()
foreach(user ${users})
  add_script_test(package.${user} ${user}.sh)
  set_tests_properties(package.${user} PROPERTIES FIXTURES_REQUIRED packages)
endforeach()
add_script_test(package.fetch fetch.sh)

foreach(standard c99 c++11 c++20)
  add_script_test(headers.${standard} headers.sh alone ${standard})
endforeach()
# What compiles alone under the standards on both sides of these can only fail them by what it says.
foreach(standard c++14 c++17)
  add_script_test(headers.${standard} headers.sh together ${standard})
endforeach()

add_script_test(headers.interface interface.sh check ${backend_headers})
add_custom_target(record-interface ${CMAKE_CURRENT_SOURCE_DIR}/interface.sh record ${backend_headers} VERBATIM)

# Only a build with every feature has all of the functions, and all of their tests.
if(TARGET opencl_test AND TARGET c_numerics_test AND TARGET window_test)
  add_script_test(exports exports.sh $<TARGET_FILE:arrayfuse>)

  file(GLOB headers ${PROJECT_SOURCE_DIR}/include/af/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(calls "")
  foreach(header ${headers})
    file(READ ${header} text)
    string(REGEX MATCHALL "AFAPI af_err af[A-Za-z0-9_]+" functions "${text}")
    list(TRANSFORM functions REPLACE "AFAPI af_err (.*)" "try_nulls(\"\\1\", \\1)")
    foreach(call ${functions})
      string(APPEND calls "${call};\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT calls.inc CONTENT "${calls}")
  add_executable(nulls nulls.cpp)
  target_include_directories(nulls PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(nulls PRIVATE ArrayFuse::af)
  target_compile_options(nulls PRIVATE -O0 -Wno-deprecated-declarations)
  add_test_on(interpreted nulls nulls)
endif()

if(TARGET arrayfuse-opencl)
  add_script_test(docs.samples samples.sh)
endif()

# This puts the consumer in the compilation database, for clang-tidy.
add_executable(consumer EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(consumer PRIVATE ArrayFuse::af)
set_target_properties(consumer PROPERTIES CXX_STANDARD 11 RUNTIME_OUTPUT_DIRECTORY bin)

foreach(standard 11 20)
  add_library(idioms_${standard} OBJECT idioms.cpp)
  target_link_libraries(idioms_${standard} PRIVATE ArrayFuse::af)
  target_compile_options(idioms_${standard} PRIVATE -O0 -Wpedantic)
  set_target_properties(idioms_${standard} PROPERTIES CXX_STANDARD ${standard})
endforeach()

foreach(target own_names own_names_using_af)
  add_library(${target} OBJECT own_names.cpp)
  target_link_libraries(${target} PRIVATE ArrayFuse::af)
  target_compile_options(${target} PRIVATE -O0 -Wpedantic)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 11)
endforeach()
target_compile_definitions(own_names_using_af PRIVATE USES_NAMESPACE)
