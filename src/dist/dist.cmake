# af::dist is a library of its own, so that other programs need no MPI.
if(AF_BUILD_DIST)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
add_feature_info(af::dist MPI_CXX_FOUND "arrays across MPI ranks; needs libopenmpi-dev or another MPI")
if(NOT MPI_CXX_FOUND)
  return()
endif()

add_library(arrayfuse-dist SHARED
  dist/agreement.cpp dist/communicator.cpp dist/mpi_transport.cpp dist/nccl_transport.cpp dist/shipment.cpp)
add_library(ArrayFuse::dist ALIAS arrayfuse-dist)
set_target_properties(arrayfuse-dist PROPERTIES EXPORT_NAME dist VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN UNITY_BUILD ON)
target_link_libraries(arrayfuse-dist PUBLIC arrayfuse MPI::MPI_CXX PRIVATE arrayfuse-support)
target_link_options(arrayfuse-dist PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS arrayfuse-dist EXPORT ArrayFuseDist COMPONENT dist)
