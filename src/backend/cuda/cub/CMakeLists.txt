if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # A driver that is older than the toolkit cannot read its PTX, so each generation gets machine code, which also
  # runs on its later models. Only 9.0 has CUB's own tuning: making the others from one PTX halves their time to build.
  set(CMAKE_CUDA_ARCHITECTURES 90-real)
  set(codes compute_75 sm_75 sm_80)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND codes sm_100 sm_120)
  endif()
  list(TRANSFORM codes PREPEND --generate-code=arch=compute_75,code= OUTPUT_VARIABLE other_generations)
endif()
enable_language(CUDA)

add_vendor_calls(cuda algorithms compact.cu scan.cu sort.cu)
add_vendor_calls(cuda attention attention.cu)
foreach(module arrayfuse-cuda-algorithms arrayfuse-cuda-attention)
  set_target_properties(${module} PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
  target_compile_options(${module}
    PRIVATE ${other_generations} -Xcompiler=-Wall,-Wextra $<$<BOOL:${AF_WERROR}>:-Werror=all-warnings>)
endforeach()
