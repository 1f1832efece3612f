find_package(fmt 9 REQUIRED)

add_library(random_program_objects OBJECT assignments.cpp elementwise.cpp folds.cpp indexing.cpp machine.cpp main.cpp
  products.cpp tensor.cpp)
target_link_libraries(random_program_objects PUBLIC ArrayFuse::af fmt::fmt)
set_target_properties(random_program_objects PROPERTIES UNITY_BUILD ON)
target_compile_options(random_program_objects PRIVATE -O1)
add_dependencies(random_program_objects arrayfuse-backends)

add_executable(random_programs)
add_executable(random_programs_with_fault planted_fault.cpp)
foreach(program random_programs random_programs_with_fault)
  target_link_libraries(${program} PRIVATE random_program_objects)
endforeach()

# These counts take about half a minute each.
set(interpreted_count 2000)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(interpreted_count 200)
endif()
set(opencl_count 3)
if(AF_TEST_OPENCL_DRIVER)
  set(opencl_count 15)
endif()
add_test_on(interpreted random_programs random_programs 0 ${interpreted_count})
add_test_on(compiled random_programs random_programs 1000000 15)
add_test_on(opencl random_programs random_programs 2000000 ${opencl_count})
add_test_on(cuda random_programs random_programs 3000000 50)

add_test_on(interpreted planted_fault random_programs_with_fault 0 1000)
set_tests_properties(planted_fault.interpreted PROPERTIES PASS_REGULAR_EXPRESSION
  "v5;\n([^\n]*\n)?([^\n]*\n)?([^\n]*\n)?[^\n]*flip[^\n]*\n[^}]*}\n// element")
