/// \file
/// Basic types and the enumerations. Their values are part of the ABI.
/// \ingroup types
#pragma once

#include <af/compilers.h>
#include <af/version.h>
#include <stdbool.h>
#include <stdlib.h>

/// Marks what the shared library exports.
#define AFAPI __attribute__((visibility("default")))
/// Marks a function whose use makes the compiler warn with `message`.
#define AF_DEPRECATED(message) __attribute__((deprecated(message)))
/// The `printf` format for a `size_t`.
#define SIZE_T_FRMT_SPECIFIER "%zu"
/// The number of extents in an `af::dim4`. An array can have up to `AF_MAX_RANK`.
#define AF_MAX_DIMS 4

#ifndef AF_API_VERSION
/// The version of the interface that a program asks for. Setting it hides no function.
#define AF_API_VERSION AF_API_VERSION_CURRENT
#endif

/// An extent, a position or a number of elements.
typedef long long dim_t;
/// The host type of s64.
typedef long long intl;
/// The host type of u64.
typedef unsigned long long uintl;

/// A handle to an array's value, for C. Each one that a function gives is to be given to `af_release_array`.
typedef void* af_array;

/// What a C function returns, and what `af::exception::err` gives.
typedef enum {
  AF_SUCCESS = 0,                  ///< There was no error.
  AF_ERR_NO_MEM = 101,             ///< The device or the host lacks the memory.
  AF_ERR_DRIVER = 102,             ///< A driver or a vendor's library failed.
  AF_ERR_RUNTIME = 103,            ///< The work failed, as for a singular matrix or a damaged image.
  AF_ERR_INVALID_ARRAY = 201,      ///< A file has no array with that key.
  AF_ERR_ARG = 202,                ///< An argument has a value that the function cannot take.
  AF_ERR_SIZE = 203,               ///< A shape does not fit, or a position is past the end.
  AF_ERR_TYPE = 204,               ///< The function cannot take this element type.
  AF_ERR_DIFF_TYPE = 205,          ///< Two arrays must have one type, and have not.
  AF_ERR_BATCH = 207,              ///< Batches do not fit each other, or the function takes none.
  AF_ERR_DEVICE = 208,             ///< Two arrays are on different devices.
  AF_ERR_NOT_SUPPORTED = 301,      ///< The function lacks this option or case.
  AF_ERR_NOT_CONFIGURED = 302,     ///< The library was built without what this needs.
  AF_ERR_NONFREE = 303,            ///< Never reported.
  AF_ERR_NO_DBL = 401,             ///< The device lacks f64.
  AF_ERR_NO_GFX = 402,             ///< The screen or OpenGL cannot be used.
  AF_ERR_NO_HALF = 403,            ///< Never reported, as every device has f16.
  AF_ERR_LOAD_LIB = 501,           ///< A shared library cannot be loaded.
  AF_ERR_LOAD_SYM = 502,           ///< A shared library lacks a function.
  AF_ERR_ARR_BKND_MISMATCH = 503,  ///< Two arrays are on different backends.
  AF_ERR_INTERNAL = 998,           ///< The library itself is at fault.
  AF_ERR_UNKNOWN = 999             ///< Any other failure.
} af_err;

/// The types of an array's elements, each with its type on the host. `af::bf16` is one more.
typedef enum {
  f32 = 0,   ///< `float`.
  c32 = 1,   ///< `af::cfloat` or `std::complex<float>`.
  f64 = 2,   ///< `double`.
  c64 = 3,   ///< `af::cdouble` or `std::complex<double>`.
  b8 = 4,    ///< `char`, as a truth value. Any byte but 0 is true.
  s32 = 5,   ///< `int`.
  u32 = 6,   ///< `unsigned`.
  u8 = 7,    ///< `unsigned char`.
  s64 = 8,   ///< `long long`.
  u64 = 9,   ///< `unsigned long long`.
  s16 = 10,  ///< `short`.
  u16 = 11,  ///< `unsigned short`.
  f16 = 12,  ///< `af::half`. Each operation is computed in f32, and rounded.
  s8 = 13    ///< `signed char`.
} af_dtype;

/// Where the memory behind a pointer lies.
typedef enum {
  afDevice = 0,  ///< On the active device.
  afHost = 1     ///< On the host.
} af_source;

/// How a value between elements is found, as in `af::approx1` and `af::resize`.
typedef enum {
  AF_INTERP_NEAREST = 0,          ///< The nearer element, with halves going up.
  AF_INTERP_LINEAR = 1,           ///< A straight line between two elements.
  AF_INTERP_BILINEAR = 2,         ///< Straight lines along two dimensions.
  AF_INTERP_CUBIC = 3,            ///< The spline below, with slopes twice as steep.
  AF_INTERP_LOWER = 4,            ///< The earlier element.
  AF_INTERP_LINEAR_COSINE = 5,    ///< Half a cosine wave between two elements.
  AF_INTERP_BILINEAR_COSINE = 6,  ///< Half cosine waves along two dimensions.
  AF_INTERP_BICUBIC = 7,          ///< `AF_INTERP_CUBIC` along two dimensions.
  AF_INTERP_CUBIC_SPLINE = 8,     ///< The Catmull-Rom spline through four elements.
  AF_INTERP_BICUBIC_SPLINE = 9    ///< That spline along two dimensions.
} af_interp_type;

/// What lies outside an array, shown here for 1 2 3.
typedef enum {
  AF_PAD_ZERO = 0,           ///< 0 0 | 1 2 3 | 0 0.
  AF_PAD_SYM = 1,            ///< 2 1 | 1 2 3 | 3 2, but in `af::medfilt` 3 2 | 1 2 3 | 2 1.
  AF_PAD_CLAMP_TO_EDGE = 2,  ///< 1 1 | 1 2 3 | 3 3.
  AF_PAD_PERIODIC = 3        ///< 2 3 | 1 2 3 | 1 2.
} af_border_type;

/// Which pixels `af::regions` takes for neighbours.
typedef enum {
  AF_CONNECTIVITY_4 = 4,  ///< Those that share a side.
  AF_CONNECTIVITY_8 = 8   ///< Those that share a side or a corner.
} af_connectivity;

/// How much of a convolution `af::convolve` keeps.
typedef enum {
  AF_CONV_DEFAULT = 0,  ///< The middle, with the size of the signal.
  AF_CONV_EXPAND = 1    ///< All n + m - 1 values, for n values and m taps.
} af_conv_mode;

/// How `af::convolve` computes.
typedef enum {
  AF_CONV_AUTO = 0,     ///< The faster way, with the spatial result up to rounding.
  AF_CONV_SPATIAL = 1,  ///< By adding up the taps.
  AF_CONV_FREQ = 2      ///< By multiplying spectra.
} af_conv_domain;

/// How `af::matchTemplate` and `af::nearestNeighbour` compare two lists of values.
typedef enum {
  AF_SAD = 0,   ///< The sum of absolute differences.
  AF_ZSAD = 1,  ///< The same, with each list's mean subtracted.
  AF_LSAD = 2,  ///< The same, with the pattern scaled to the window's mean.
  AF_SSD = 3,   ///< The sum of squared differences.
  AF_ZSSD = 4,  ///< The same, with each list's mean subtracted.
  AF_LSSD = 5,  ///< The same, with the pattern scaled to the window's mean.
  AF_NCC = 6,   ///< The cosine of the angle between the two.
  AF_ZNCC = 7,  ///< The same, with each list's mean subtracted.
  AF_SHD = 8    ///< The number of bits that differ.
} af_match_type;

/// The weights of red, green and blue in luma, for `af::rgb2ycbcr`.
typedef enum {
  AF_YCC_601 = 601,   ///< BT.601: 0.299, 0.587 and 0.114.
  AF_YCC_709 = 709,   ///< BT.709: 0.2126, 0.7152 and 0.0722.
  AF_YCC_2020 = 2020  ///< BT.2020: 0.2627, 0.678 and 0.0593.
} af_ycc_std;

/// The colour spaces of `af::colorSpace`.
typedef enum {
  AF_GRAY = 0,  ///< One grey channel.
  AF_RGB = 1,   ///< Red, green and blue.
  AF_HSV = 2,   ///< Hue, saturation and value.
  AF_YCbCr = 3  ///< Luma and two chromas, by BT.601.
} af_cspace_t;

/// How a function should read a matrix. One that cannot take an option throws `AF_ERR_NOT_SUPPORTED`.
typedef enum {
  AF_MAT_NONE = 0,          ///< As it is.
  AF_MAT_TRANS = 1,         ///< Transposed, in `af::matmul`.
  AF_MAT_CTRANS = 2,        ///< Transposed and conjugated, in `af::matmul`.
  AF_MAT_CONJ = 4,          ///< Conjugated, in `af::dot`.
  AF_MAT_UPPER = 32,        ///< Only its upper triangle, in `af::solve`.
  AF_MAT_LOWER = 64,        ///< Only its lower triangle, in `af::solve`.
  AF_MAT_DIAG_UNIT = 128,   ///< With ones on the diagonal. No function takes it.
  AF_MAT_SYM = 512,         ///< Symmetric. No function takes it.
  AF_MAT_POSDEF = 1024,     ///< Positive definite. No function takes it.
  AF_MAT_ORTHOG = 2048,     ///< Orthogonal. No function takes it.
  AF_MAT_TRI_DIAG = 4096,   ///< Tridiagonal. No function takes it.
  AF_MAT_BLOCK_DIAG = 8192  ///< Block diagonal. No function takes it.
} af_mat_prop;

/// The norms of `af::norm`.
typedef enum {
  AF_NORM_VECTOR_1 = 0,     ///< The sum of all magnitudes.
  AF_NORM_VECTOR_INF = 1,   ///< The greatest magnitude.
  AF_NORM_VECTOR_2 = 2,     ///< The root of the sum of all squared magnitudes.
  AF_NORM_VECTOR_P = 3,     ///< The same with the power p in place of 2.
  AF_NORM_MATRIX_1 = 4,     ///< The greatest sum of a column's magnitudes.
  AF_NORM_MATRIX_INF = 5,   ///< The greatest sum of a row's magnitudes.
  AF_NORM_MATRIX_2 = 6,     ///< The greatest singular value.
  AF_NORM_MATRIX_L_PQ = 7,  ///< The q-norm of the columns' p-norms.
  AF_NORM_EUCLID = 2        ///< The same as `AF_NORM_VECTOR_2`.
} af_norm_type;

/// The formats of image files, for `af::saveImageMem`. One that it cannot write is `AF_ERR_NOT_SUPPORTED`.
typedef enum {
  AF_FIF_BMP = 0,      ///< Windows bitmap.
  AF_FIF_ICO = 1,      ///< Windows icon.
  AF_FIF_JPEG = 2,     ///< JPEG.
  AF_FIF_JNG = 3,      ///< JPEG Network Graphics.
  AF_FIF_PNG = 13,     ///< PNG.
  AF_FIF_PPM = 14,     ///< Taken as `AF_FIF_PPMRAW`.
  AF_FIF_PPMRAW = 15,  ///< Binary PGM or PPM.
  AF_FIF_TIFF = 18,    ///< TIFF.
  AF_FIF_PSD = 20,     ///< Photoshop's format.
  AF_FIF_HDR = 26,     ///< Radiance's format for a high dynamic range.
  AF_FIF_EXR = 29,     ///< OpenEXR.
  AF_FIF_JP2 = 31,     ///< JPEG 2000.
  AF_FIF_RAW = 34      ///< A camera's raw data.
} af_image_format;

/// The moments of `af::moments`. They are bits, and can be combined.
typedef enum {
  AF_MOMENT_M00 = 1,          ///< The sum of the pixels.
  AF_MOMENT_M01 = 2,          ///< That sum, weighted by each pixel's row.
  AF_MOMENT_M10 = 4,          ///< That sum, weighted by each pixel's column.
  AF_MOMENT_M11 = 8,          ///< That sum, weighted by the row times the column.
  AF_MOMENT_FIRST_ORDER = 15  ///< All four.
} af_moment_type;

/// How `af::homography` chooses among its samples.
typedef enum {
  AF_HOMOGRAPHY_RANSAC = 0,  ///< By the sum of squared distances, each capped at the threshold.
  AF_HOMOGRAPHY_LMEDS = 1    ///< By the median distance.
} af_homography_type;

/// The backends, for `af::setBackend`. They are bits, as `af::getAvailableBackends` gives them.
typedef enum {
  AF_BACKEND_DEFAULT = 0,  ///< The one that a program starts on.
  AF_BACKEND_CPU = 1,      ///< The host's processor.
  AF_BACKEND_CUDA = 2,     ///< NVIDIA's GPUs.
  AF_BACKEND_OPENCL = 4,   ///< Any device with an OpenCL driver.
  AF_BACKEND_ONEAPI = 8,   ///< Never available.
  AF_BACKEND_PLUGIN = 16   ///< The third party's backend that `AF_BACKEND` names. ArrayFire lacks this.
} af_backend;

/// The option of `af::exampleFunction`.
typedef enum {
  AF_ID = 0  ///< Has no effect.
} af_someenum_t;

/// How two values are combined, as in `af::scan` and `af::scatter`.
typedef enum {
  AF_BINARY_ADD = 0,  ///< Their sum.
  AF_BINARY_MUL = 1,  ///< Their product.
  AF_BINARY_MIN = 2,  ///< The lesser.
  AF_BINARY_MAX = 3   ///< The greater.
} af_binary_op;

/// The generators of an `af::randomEngine`.
typedef enum {
  AF_RANDOM_ENGINE_PHILOX_4X32_10 = 100,    ///< Philox4x32-10, which fuses.
  AF_RANDOM_ENGINE_THREEFRY_2X32_16 = 200,  ///< Threefry2x32-16, which fuses.
  AF_RANDOM_ENGINE_MERSENNE_GP11213 = 300,  ///< The Mersenne Twister MTGP32, which runs at the call.
  AF_RANDOM_ENGINE_PHILOX = 100,            ///< A short name for the first.
  AF_RANDOM_ENGINE_THREEFRY = 200,          ///< A short name for the second.
  AF_RANDOM_ENGINE_MERSENNE = 300,          ///< A short name for the third.
  AF_RANDOM_ENGINE_DEFAULT = 100            ///< Philox.
} af_random_engine_type;

/// The colours that `af::Window::setColorMap` gives to values, from the least to the greatest.
typedef enum {
  AF_COLORMAP_DEFAULT = 0,   ///< Grey for images, and viridis for surfaces.
  AF_COLORMAP_SPECTRUM = 1,  ///< Violet to red, through green.
  AF_COLORMAP_COLORS = 2,    ///< Blue to red, through green.
  AF_COLORMAP_RED = 3,       ///< Dark to light, through red.
  AF_COLORMAP_MOOD = 4,      ///< Dark to light, through purple.
  AF_COLORMAP_HEAT = 5,      ///< Black, red, yellow and white.
  AF_COLORMAP_BLUE = 6,      ///< Dark to light, through blue.
  AF_COLORMAP_INFERNO = 7,   ///< Black to yellow, perceptually uniform.
  AF_COLORMAP_MAGMA = 8,     ///< Black to cream, perceptually uniform.
  AF_COLORMAP_PLASMA = 9,    ///< Blue to yellow, perceptually uniform.
  AF_COLORMAP_VIRIDIS = 10   ///< Purple to yellow through green, perceptually uniform.
} af_colormap;

/// What `af::Window::scatter` draws at each point.
typedef enum {
  AF_MARKER_NONE = 0,      ///< Nothing.
  AF_MARKER_POINT = 1,     ///< A dot.
  AF_MARKER_CIRCLE = 2,    ///< A circle.
  AF_MARKER_SQUARE = 3,    ///< A square.
  AF_MARKER_TRIANGLE = 4,  ///< A triangle.
  AF_MARKER_CROSS = 5,     ///< A diagonal cross.
  AF_MARKER_PLUS = 6,      ///< An upright cross.
  AF_MARKER_STAR = 7       ///< A star.
} af_marker_type;

/// Where the high threshold of `af::canny` comes from.
typedef enum {
  AF_CANNY_THRESHOLD_MANUAL = 0,    ///< From its argument.
  AF_CANNY_THRESHOLD_AUTO_OTSU = 1  ///< From the image's gradients, by Otsu's method.
} af_canny_threshold;

/// How a matrix is stored. See `af::sparse`.
typedef enum {
  AF_STORAGE_DENSE = 0,  ///< Every element.
  AF_STORAGE_CSR = 1,    ///< Values row by row, their columns, and where each row starts.
  AF_STORAGE_CSC = 2,    ///< Values column by column, their rows, and where each column starts.
  AF_STORAGE_COO = 3     ///< Values, each with its row and its column.
} af_storage;

/// How the flow of `af::anisotropicDiffusion` falls with r, the squared gradient relative to that of an edge.
typedef enum {
  AF_FLUX_QUADRATIC = 1,    ///< As 1 / (1 + r).
  AF_FLUX_EXPONENTIAL = 2,  ///< As exp(-r).
  AF_FLUX_DEFAULT = 0       ///< The exponential one.
} af_flux_function;

/// The equation that `af::anisotropicDiffusion` follows.
typedef enum {
  AF_DIFFUSION_GRAD = 1,    ///< Perona and Malik's.
  AF_DIFFUSION_MCDE = 2,    ///< Modified curvature diffusion.
  AF_DIFFUSION_DEFAULT = 0  ///< Perona and Malik's.
} af_diffusion_eq;

/// Which values `af::topk` picks.
typedef enum {
  AF_TOPK_MIN = 1,         ///< The least.
  AF_TOPK_MAX = 2,         ///< The greatest.
  AF_TOPK_STABLE = 4,      ///< Changes nothing, as equal values always keep their order.
  AF_TOPK_STABLE_MIN = 5,  ///< The least.
  AF_TOPK_STABLE_MAX = 6,  ///< The greatest.
  AF_TOPK_DEFAULT = 0      ///< The greatest.
} af_topk_function;

/// What the variance of N values divides by.
typedef enum {
  AF_VARIANCE_DEFAULT = 0,    ///< N - 1 in `af::var` along dimensions and in `af::meanvar`, and else N.
  AF_VARIANCE_SAMPLE = 1,     ///< N - 1.
  AF_VARIANCE_POPULATION = 2  ///< N.
} af_var_bias;

/// The methods of `af::iterativeDeconv`.
typedef enum {
  AF_ITERATIVE_DECONV_LANDWEBER = 1,       ///< Landweber's, which is linear.
  AF_ITERATIVE_DECONV_RICHARDSONLUCY = 2,  ///< Richardson and Lucy's, for images with no negative values.
  AF_ITERATIVE_DECONV_DEFAULT = 0          ///< Landweber's.
} af_iterative_deconv_algo;

/// The methods of `af::inverseDeconv`.
typedef enum {
  AF_INVERSE_DECONV_TIKHONOV = 1,  ///< Tikhonov's regularised inverse.
  AF_INVERSE_DECONV_DEFAULT = 0    ///< The same.
} af_inverse_deconv_algo;

/// The input by which `af::convolve2GradientNN` differentiates.
typedef enum {
  AF_CONV_GRADIENT_DEFAULT = 0,  ///< The signal.
  AF_CONV_GRADIENT_FILTER = 1,   ///< The filter.
  AF_CONV_GRADIENT_DATA = 2,     ///< The signal.
  AF_CONV_GRADIENT_BIAS = 3      ///< A bias for each filter.
} af_conv_gradient_type;

#ifdef __cplusplus
/// Declares a function that ArrayFire lacks. It is a template only so that, in a program that uses namespace
/// `af`, the program's own function of that name and signature is preferred to it.
#define AF_ADDITION          \
  template <typename = void> \
  AFAPI

namespace af {

/// The functions that ArrayFire lacks. Call them as `af::NAME`. Here, an array among the arguments does not
/// bring them into an unqualified call, which could then miss a program's own function of the same name.
namespace arrayfuse {}
using namespace arrayfuse;

namespace detail {
/// See af/bfloat16.h.
constexpr af_dtype kBf16 = static_cast<af_dtype>(14);
}  // namespace detail

/// The C++ name of `af_backend`.
using Backend = af_backend;
/// The C++ name of `af_binary_op`.
using binaryOp = af_binary_op;
/// The C++ name of `af_border_type`.
using borderType = af_border_type;
/// The C++ name of `af_canny_threshold`.
using cannyThreshold = af_canny_threshold;
/// The C++ name of `af_colormap`.
using ColorMap = af_colormap;
/// The C++ name of `af_connectivity`.
using connectivity = af_connectivity;
/// The C++ name of `af_conv_domain`.
using convDomain = af_conv_domain;
/// The C++ name of `af_conv_gradient_type`.
using convGradientType = af_conv_gradient_type;
/// The C++ name of `af_conv_mode`.
using convMode = af_conv_mode;
/// The C++ name of `af_cspace_t`.
using CSpace = af_cspace_t;
/// The C++ name of `af_diffusion_eq`.
using diffusionEq = af_diffusion_eq;
/// The C++ name of `af_dtype`.
using dtype = af_dtype;
/// The C++ name of `af_flux_function`.
using fluxFunction = af_flux_function;
/// The C++ name of `af_image_format`.
using imageFormat = af_image_format;
/// The C++ name of `af_interp_type`.
using interpType = af_interp_type;
/// The C++ name of `af_inverse_deconv_algo`.
using inverseDeconvAlgo = af_inverse_deconv_algo;
/// The C++ name of `af_iterative_deconv_algo`.
using iterativeDeconvAlgo = af_iterative_deconv_algo;
/// The C++ name of `af_marker_type`.
using markerType = af_marker_type;
/// The C++ name of `af_match_type`.
using matchType = af_match_type;
/// The C++ name of `af_mat_prop`.
using matProp = af_mat_prop;
/// The C++ name of `af_moment_type`.
using momentType = af_moment_type;
/// The C++ name of `af_norm_type`.
using normType = af_norm_type;
/// The C++ name of `af_random_engine_type`.
using randomEngineType = af_random_engine_type;
/// The C++ name of `af_someenum_t`.
using SomeEnum = af_someenum_t;
/// The C++ name of `af_source`.
using source = af_source;
/// The C++ name of `af_storage`.
using storage = af_storage;
/// The C++ name of `af_topk_function`.
using topkFunction = af_topk_function;
/// The C++ name of `af_mat_prop`.
using trans = af_mat_prop;
/// The C++ name of `af_var_bias`.
using varBias = af_var_bias;
/// The C++ name of `af_ycc_std`.
using YCCStd = af_ycc_std;

}  // namespace af
#endif
