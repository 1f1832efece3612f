/// \file
/// All of `<arrayfire.h>`, and the additions that it leaves out so as to take no name from existing programs.
/// Only `<af/cuda.h>`, `<af/opencl.h>` and `<af/dist.h>`, which need other libraries' headers, stay apart.
/// \ingroup conventions
#pragma once

#include <af/bfloat16.h>
#include <af/compile.h>
#include <af/derivatives.h>
#include <af/dlpack_versioned.h>
#include <af/everyday.h>
#include <af/factorisations.h>
#include <af/files.h>
#include <af/filters.h>
#include <af/iterative.h>
#include <af/kernel.h>
#include <af/shape.h>
#include <af/spectra.h>
#include <af/stream.h>
#include <arrayfire.h>
