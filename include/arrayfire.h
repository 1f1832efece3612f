/// \file
/// ArrayFire's interface, and a few additions. `<arrayfuse.h>` has all the others too.
///
/// A function's comment gives the errors that are its own. Any function may also throw an `af::exception`
/// with `AF_ERR_ARG` for a null pointer, a value that its enumeration lacks, a dimension that the array
/// cannot have, or a sparse matrix where it needs a dense one; `AF_ERR_SIZE` for a negative extent;
/// `AF_ERR_DEVICE` or `AF_ERR_ARR_BKND_MISMATCH` for arrays on different devices or backends; `AF_ERR_NO_DBL`
/// for f64 or c64 on a device without them; `AF_ERR_NO_MEM`; and `AF_ERR_NOT_CONFIGURED` or `AF_ERR_LOAD_LIB`
/// if it needs a library that was not built or does not load. The dimensions that can be named are 0 to 3, or
/// up to 7 for an array that was made with an `af::shape`.
///
/// A C function does what its C++ twin does, with the same shapes, types and errors. Its outputs come first,
/// and a shape is a count and a list of extents. It returns `AF_SUCCESS`, or else a code, and then leaves its
/// outputs alone and keeps a message for `af_get_last_error`. A null pointer or handle is `AF_ERR_ARG`,
/// except where it says otherwise. Each `af_array` that it gives is the caller's, to be given to
/// `af_release_array`.
///
/// \anchor c_outputs `af_gemm` and the `_v2` forms of `approx`, `transform` and `wrap` write into an `*out`
/// that is not null. It must have the result's type (`AF_ERR_TYPE`) and shape (`AF_ERR_SIZE`). If it is a
/// slice from `af_index`, that part of the parent changes too. Copies of the parent, and its other slices,
/// keep their values.
/// \ingroup conventions
#pragma once

#include <af/algorithm.h>
#include <af/arith.h>
#include <af/array.h>
#include <af/backend.h>
#include <af/blas.h>
#include <af/callback.h>
#include <af/compatible.h>
#include <af/compilers.h>
#include <af/complex.h>
#include <af/constants.h>
#include <af/data.h>
#include <af/defines.h>
#include <af/device.h>
#include <af/dlpack.h>
#include <af/event.h>
#include <af/exception.h>
#include <af/features.h>
#include <af/gfor.h>
#include <af/graphics.h>
#include <af/half.h>
#include <af/image.h>
#include <af/index.h>
#include <af/jit.h>
#include <af/lapack.h>
#include <af/memory.h>
#include <af/ml.h>
#include <af/random.h>
#include <af/scalar.h>
#include <af/seq.h>
#include <af/signal.h>
#include <af/sparse.h>
#include <af/statistics.h>
#include <af/timing.h>
#include <af/util.h>
#include <af/version.h>
#include <af/vision.h>
#include <af/dim4.hpp>
#include <af/traits.hpp>
