#pragma once

#include "backend/backend.h"
#include "backend/cuda/driver.h"

namespace fuse::cuda {

std::unique_ptr<backend::Program> load_program(CUcontext context, const std::string& binary,
                                               int tasks_per_block);

/// A CUDA graph of programs from `load_program`.
std::unique_ptr<backend::Sequence> make_sequence(CUcontext context);

}  // namespace fuse::cuda
