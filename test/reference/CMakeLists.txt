# The examples of the reference. What they call is tested on every backend elsewhere, so one tier will do.
if(TARGET c_numerics_test)
  add_executable(reference_examples arrays.cpp numerics.cpp)
  target_link_libraries(reference_examples PRIVATE test_support)
  target_compile_definitions(reference_examples PRIVATE EXAMPLES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
  add_test_on(interpreted docs.examples reference_examples)
endif()

if(TARGET docs)
  add_test(NAME docs.reference COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_site.py
    $<TARGET_FILE:Doxygen::doxygen> ${PROJECT_BINARY_DIR}/Doxyfile.docs WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
