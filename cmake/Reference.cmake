# The target `docs` builds one site from the manual and the public headers, as docs/html in the build folder.
find_package(Doxygen QUIET)
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(DOXYGEN_FOUND AND Python3_FOUND)
  set(can_build_docs ON)
endif()
add_feature_info("The docs target" can_build_docs "needs doxygen and python3")
if(NOT can_build_docs)
  return()
endif()

set(site ${PROJECT_SOURCE_DIR}/docs/site)
set(DOXYGEN_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/docs)
set(DOXYGEN_FILE_PATTERNS *.h *.hpp *.md *.dox)
# A filter starts once for each file, and -S saves it the search for packages.
set(python "${Python3_EXECUTABLE} -S")
set(DOXYGEN_FILTER_PATTERNS "*.h=${python} docs/site/header_filter.py" "*.hpp=${python} docs/site/header_filter.py"
  "*.md=${python} docs/site/page_filter.py")
set(DOXYGEN_STRIP_FROM_PATH ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR})
set(DOXYGEN_STRIP_FROM_INC_PATH ${PROJECT_SOURCE_DIR}/include)
set(DOXYGEN_USE_MDFILE_AS_MAINPAGE README.md)
set(DOXYGEN_EXAMPLE_PATH examples test/reference)
set(DOXYGEN_IMAGE_PATH docs)
set(DOXYGEN_STRIP_CODE_COMMENTS NO)

# Declarations without a comment must reach the XML, in which the test docs.reference looks for them.
set(DOXYGEN_EXTRACT_ALL YES)
set(DOXYGEN_EXTRACT_STATIC YES)
set(DOXYGEN_GENERATE_XML YES)
set(DOXYGEN_XML_PROGRAMLISTING NO)
set(DOXYGEN_EXCLUDE_SYMBOLS arrayfuse detail AF_ARRAY_OPERATOR AF_COMPLEX_OPERATOR AF_DTYPE_TRAITS)
set(DOXYGEN_EXCLUDE_PATTERNS */af/callback.h */af/scalar.h)
set(DOXYGEN_MACRO_EXPANSION YES)
set(DOXYGEN_PREDEFINED __cplusplus=202002L __extension__= AFAPI= AF_ADDITION= "AF_DEPRECATED(message)="
  "AF_DTYPE_TRAITS(host,base,layout,constant,name)=")
set(DOXYGEN_JAVADOC_AUTOBRIEF YES)
set(DOXYGEN_INLINE_INHERITED_MEMB YES)
set(DOXYGEN_SHOW_GROUPED_MEMB_INC YES)
set(DOXYGEN_SORT_MEMBER_DOCS NO)

set(DOXYGEN_LAYOUT_FILE ${site}/layout.xml)
set(DOXYGEN_HTML_EXTRA_STYLESHEET ${site}/style.css)
set(DOXYGEN_GENERATE_TREEVIEW YES)
set(DOXYGEN_TREEVIEW_WIDTH 300)
set(DOXYGEN_HTML_INDEX_NUM_ENTRIES 100)
set(DOXYGEN_ENUM_VALUES_PER_LINE 0)
set(DOXYGEN_VERBATIM_HEADERS NO)
set(DOXYGEN_HAVE_DOT NO)
set(DOXYGEN_CLASS_GRAPH NO)

set(DOXYGEN_QUIET YES)
set(DOXYGEN_WARN_IF_INCOMPLETE_DOC NO)
if(AF_WERROR)
  set(DOXYGEN_WARN_AS_ERROR FAIL_ON_WARNINGS)
endif()

# Each program in examples becomes a page, to which the manual and the functions that it calls link.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/examples/*.cpp)
list(TRANSFORM programs REPLACE ".+" "/** \\\\example \\0 */\n")
list(JOIN programs "" programs)
file(CONFIGURE OUTPUT examples.dox CONTENT "${programs}")

doxygen_add_docs(docs README.md CHANGELOG.md docs include ${PROJECT_BINARY_DIR}/examples.dox
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
