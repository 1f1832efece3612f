# Provides ArrayFuse::af, and ArrayFuse::backend for writing a backend. The library's own dependencies are private, so
# there are none to find. The component dist adds ArrayFuse::dist, which needs MPI.
include("${CMAKE_CURRENT_LIST_DIR}/ArrayFuseTargets.cmake")

if("dist" IN_LIST ArrayFuse_FIND_COMPONENTS)
  if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/ArrayFuseDistTargets.cmake")
    include(CMakeFindDependencyMacro)
    find_dependency(MPI COMPONENTS CXX)
    include("${CMAKE_CURRENT_LIST_DIR}/ArrayFuseDistTargets.cmake")
    set(ArrayFuse_dist_FOUND TRUE)
  elseif(ArrayFuse_FIND_REQUIRED_dist)
    set(ArrayFuse_FOUND FALSE)
    set(ArrayFuse_NOT_FOUND_MESSAGE "The component dist is not installed. Install an MPI, and build ArrayFuse again.")
  endif()
endif()
