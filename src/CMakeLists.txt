find_package(fmt 9 REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/stacktrace.hpp REQUIRED)
# libbacktrace comes with GCC, in a folder that other compilers and tools do not search.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
find_file(BACKTRACE_HEADER backtrace.h HINTS ${gcc_folder}/include REQUIRED)
find_library(BACKTRACE_LIBRARY backtrace HINTS ${gcc_folder} REQUIRED)

# The library finds its backends in its own folder.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# What the library and each backend have their own copy of.
add_library(arrayfuse-support STATIC backend/control_group.cpp backend/exit_gate.cpp backend/host_memory.cpp
  backend/trace.cpp backend/vendor_library.cpp)
set_target_properties(arrayfuse-support PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(arrayfuse-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(arrayfuse-support PUBLIC fmt::fmt ${CMAKE_DL_LIBS} PRIVATE spdlog::spdlog)

add_subdirectory(kernels)

add_library(arrayfuse SHARED)
set_target_properties(arrayfuse PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# A folder's files are compiled as one unit, which halves the time to build and to lint them.
function(add_to_folder folder)
  string(MAKE_C_IDENTIFIER ${folder} unit)
  target_sources(arrayfuse PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${unit})
endfunction()

# Further arguments name files that need an optional library, and are added where that is found.
function(add_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  foreach(name ${ARGN})
    list(FILTER sources EXCLUDE REGEX "/${name}\\.cpp$")
  endforeach()
  add_to_folder(${folder} ${sources})
endfunction()

foreach(topic algorithms arrays devices files images indexing linear_algebra reductions signal sparse transforms vision)
  add_folder(api/cpp/${topic})
endforeach()
foreach(folder jit/rewrite jit/schedule jit/lower jit/emit jit/run kernels runtime transforms)
  add_folder(${folder})
endforeach()
add_folder(api/c opencl)
# Each operator runs through these three. Inlining across them saves a tenth of the host's time (`small_steps`).
foreach(folder api/cpp/elementwise array graph)
  add_folder(${folder})
  string(MAKE_C_IDENTIFIER ${folder} unit)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/arrayfuse.dir/Unity/unity_${unit}_cxx.cxx
    PROPERTIES COMPILE_OPTIONS -flto)
endforeach()
target_link_options(arrayfuse PRIVATE -flto=auto)
add_folder(display screen)
add_library(ArrayFuse::af ALIAS arrayfuse)
set_target_properties(arrayfuse PROPERTIES EXPORT_NAME af VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(arrayfuse INTERFACE cxx_std_11)
target_include_directories(arrayfuse
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(arrayfuse SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
target_link_libraries(arrayfuse PRIVATE arrayfuse-support Threads::Threads ${BACKTRACE_LIBRARY})
# Calls inside the library stay direct. It is never unloaded, since its threads' state outlives any caller.
target_compile_options(arrayfuse PRIVATE -fno-semantic-interposition)
target_link_options(arrayfuse PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
target_link_options(arrayfuse PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(arrayfuse PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# A public function that ended in a jump would be missing from the stack trace.
target_compile_options(arrayfuse PRIVATE -fno-optimize-sibling-calls)
set_source_files_properties(runtime/stack_trace.cpp PROPERTIES COMPILE_DEFINITIONS
  "BOOST_STACKTRACE_USE_BACKTRACE;BOOST_STACKTRACE_BACKTRACE_INCLUDE_FILE=\"${BACKTRACE_HEADER}\"")

find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
add_feature_info(DLPack DLPACK_INCLUDE_DIR "sharing arrays with other libraries; needs libdlpack-dev")
if(DLPACK_INCLUDE_DIR)
  target_include_directories(arrayfuse SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
  set_source_files_properties(api/cpp/devices/dlpack.cpp PROPERTIES COMPILE_DEFINITIONS FUSE_HAS_DLPACK)
endif()

# What a third party's backend links to.
add_library(arrayfuse-backend INTERFACE)
add_library(ArrayFuse::backend ALIAS arrayfuse-backend)
set_target_properties(arrayfuse-backend PROPERTIES EXPORT_NAME backend)
target_compile_features(arrayfuse-backend INTERFACE cxx_std_20)
target_include_directories(arrayfuse-backend
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/arrayfuse>)
target_link_libraries(arrayfuse-backend INTERFACE arrayfuse)

# Programs load the backends without linking them, and so depend on this to have them built.
add_custom_target(arrayfuse-backends)

function(add_module name)
  # The CPU's vendor calls link to their backend, whose threads they share.
  if(name STREQUAL arrayfuse-cpu)
    add_library(${name} SHARED ${ARGN})
  else()
    add_library(${name} MODULE ${ARGN})
  endif()
  target_link_libraries(${name} PRIVATE arrayfuse-support arrayfuse)
  # A call to one of the library's hidden functions then fails here, and not when the module loads.
  target_link_options(${name} PRIVATE LINKER:-z,defs)
  add_dependencies(arrayfuse-backends ${name})
  if(name MATCHES "^arrayfuse-(cuda|opencl)")
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME ${CMAKE_MATCH_1})
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

function(add_backend name)
  list(TRANSFORM ARGN PREPEND backend/${name}/ OUTPUT_VARIABLE sources)
  add_module(arrayfuse-${name} ${sources})
  set_target_properties(arrayfuse-${name} PROPERTIES UNITY_BUILD ON)
endfunction()

# The target arrayfuse-BACKEND-FAMILY: see backend/vendor_library.h.
function(add_vendor_calls backend family)
  add_module(arrayfuse-${backend}-${family} ${ARGN})
  set_target_properties(arrayfuse-${backend}-${family} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

find_package(OpenMP REQUIRED COMPONENTS CXX)
add_backend(cpu backend.cpp block_operations.cpp compact.cpp compiler.cpp interpreter.cpp maths_library.cpp program.cpp
  background_build.cpp parallel.cpp scan.cpp sort.cpp team.cpp user_program.cpp)
target_link_libraries(arrayfuse-cpu PRIVATE OpenMP::OpenMP_CXX)
# The interpreter must round as compiled kernels do, and its registers hold values of any type.
target_compile_options(arrayfuse-cpu PRIVATE -ffp-contract=off -fno-math-errno -fno-strict-aliasing)

if(AF_BUILD_OPENCL)
  find_package(OpenCL 1.2 QUIET)
endif()
add_feature_info("OpenCL backend" OpenCL_FOUND "needs ocl-icd-opencl-dev to build, and an OpenCL driver to run")
if(OpenCL_FOUND)
  set_property(TARGET OpenCL::OpenCL APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS CL_TARGET_OPENCL_VERSION=120)
  add_backend(opencl backend.cpp calls.cpp compiler.cpp device.cpp lifetime.cpp memory.cpp user_program.cpp)
  target_link_libraries(arrayfuse-opencl PRIVATE OpenCL::OpenCL)
  add_to_folder(api/c api/c/opencl.cpp)
  target_include_directories(arrayfuse SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
endif()

if(AF_BUILD_CUDA)
  find_package(CUDAToolkit 11.2 QUIET)
endif()
add_feature_info("CUDA backend" CUDAToolkit_FOUND "needs the CUDA toolkit to build, and an NVIDIA driver to run")
if(CUDAToolkit_FOUND)
  add_backend(cuda backend.cpp compatibility.cpp compiler.cpp device.cpp driver.cpp program.cpp user_program.cpp)
  target_include_directories(arrayfuse-cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(arrayfuse-cuda PRIVATE FUSE_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")

  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12)
    add_subdirectory(backend/cuda/cub)
    set(has_cub ON)
  endif()
  add_feature_info(CUB has_cub "faster sorts, scans and attention on CUDA; needs nvcc from CUDA 12 or later on the PATH")
endif()

if(AF_INSTALL_ARRAYFIRE_COMPAT)
  add_subdirectory(compat)
endif()

include(backend/linear_algebra.cmake)
include(backend/signal.cmake)
include(display/display.cmake)
include(dist/dist.cmake)
include(io/files.cmake)
