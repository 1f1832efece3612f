foreach(example black_scholes charts conjugate_gradient crop_kernel edge feature_matching game_of_life hdf5_volume heat hello kmeans
    monte_carlo multi_coil neural_network registration shallow_water spectrogram tutorial wave_inversion)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE ArrayFuse::af)
  add_dependencies(${example} arrayfuse-backends)
endforeach()

if(TARGET arrayfuse-dist)
  foreach(example distributed_heat distributed_kmeans)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE ArrayFuse::dist)
    add_dependencies(${example} arrayfuse-backends)
    # This also shows that af/dist.h needs no more.
    set_target_properties(${example} PROPERTIES CXX_STANDARD 11)
  endforeach()
endif()

# This only puts it in the compilation database. The install test builds it as its users would.
add_subdirectory(counting_backend EXCLUDE_FROM_ALL)

if(TARGET arrayfuse-cuda)
  include(CheckLanguage)
  check_language(CUDA)
  add_feature_info("Thrust example" CMAKE_CUDA_COMPILER "needs nvcc on the PATH")
  if(CMAKE_CUDA_COMPILER)
    add_subdirectory(thrust_interop thrust_library)
  endif()
endif()
