/// \file
/// Fourier transforms, filters, interpolation and convolution.
///
/// The C forms of the Fourier transforms multiply by `factor` and by nothing else, so an inverse undoes a
/// transform only with a factor of 1 / N, where N is the number of elements in a signal.
/// \ingroup signal
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
#include <af/array.h>

namespace af {

/// The discrete Fourier transform of each column, with no scaling. It always runs along dimension 0, so it
/// does nothing to a row. f32 and c32 give c32, and f64 and c64 give c64.
/// \param n0 Unless it is 0, each column is first cut short or padded with zeros to this length.
/// \throws exception `AF_ERR_TYPE` unless `in` is f32, f64, c32 or c64.
AFAPI array fft(const array& in, dim_t n0 = 0);

/// The Fourier transform along dimensions 0 and 1, with the types of `af::fft`. Further dimensions are a
/// batch. The sizes cut the input short or pad it with zeros, unless one of them is 0.
/// \throws exception `AF_ERR_TYPE` as for `af::fft`; `AF_ERR_SIZE` if `in` has fewer than two dimensions.
AFAPI array fft2(const array& in, dim_t n0 = 0, dim_t n1 = 0);

/// The Fourier transform along dimensions 0 to 2, and otherwise as `af::fft2`.
/// \throws exception `AF_ERR_TYPE` as for `af::fft`; `AF_ERR_SIZE` if `in` has fewer than three dimensions.
AFAPI array fft3(const array& in, dim_t n0 = 0, dim_t n1 = 0, dim_t n2 = 0);

/// The inverse of `af::fft`, with its sizes, types and errors. It divides by the length of a column. The
/// result is complex, so take `af::real` of it for a real signal.
AFAPI array ifft(const array& in, dim_t n0 = 0);

/// The inverse of `af::fft2`, with its sizes, types and errors. It divides by the number of elements in a
/// signal.
AFAPI array ifft2(const array& in, dim_t n0 = 0, dim_t n1 = 0);

/// The inverse of `af::fft3`, with its sizes, types and errors. It divides by the number of elements in a
/// signal.
AFAPI array ifft3(const array& in, dim_t n0 = 0, dim_t n1 = 0, dim_t n2 = 0);

/// `af::fft`, multiplied by `factor`.
AFAPI array fftNorm(const array& in, double factor, dim_t n0 = 0);
/// `af::fft2`, multiplied by `factor`.
AFAPI array fft2Norm(const array& in, double factor, dim_t n0 = 0, dim_t n1 = 0);
/// `af::fft3`, multiplied by `factor`.
AFAPI array fft3Norm(const array& in, double factor, dim_t n0 = 0, dim_t n1 = 0, dim_t n2 = 0);
/// As `af::ifft`, but it multiplies by `factor` and does not divide by the length.
AFAPI array ifftNorm(const array& in, double factor, dim_t n0 = 0);
/// As `af::ifft2`, but it multiplies by `factor` and does not divide by the number of elements.
AFAPI array ifft2Norm(const array& in, double factor, dim_t n0 = 0, dim_t n1 = 0);
/// As `af::ifft3`, but it multiplies by `factor` and does not divide by the number of elements.
AFAPI array ifft3Norm(const array& in, double factor, dim_t n0 = 0, dim_t n1 = 0, dim_t n2 = 0);

/// Replaces `in` with its `af::fft` times `factor`. It runs at the call, and in the array's own memory unless
/// a copy shares that.
/// \throws exception `AF_ERR_TYPE` unless `in` is complex.
AFAPI void fftInPlace(array& in, double factor = 1.0);
/// As `af::fftInPlace`, along two dimensions, which `in` must have (`AF_ERR_SIZE`).
AFAPI void fft2InPlace(array& in, double factor = 1.0);
/// As `af::fftInPlace`, along three dimensions, which `in` must have (`AF_ERR_SIZE`).
AFAPI void fft3InPlace(array& in, double factor = 1.0);

/// Replaces `in` with its `af::ifft` times `factor`, so it divides by the length too.
/// \throws exception `AF_ERR_TYPE` unless `in` is complex.
AFAPI void ifftInPlace(array& in, double factor = 1.0);
/// As `af::ifftInPlace`, along two dimensions, which `in` must have (`AF_ERR_SIZE`).
AFAPI void ifft2InPlace(array& in, double factor = 1.0);
/// As `af::ifftInPlace`, along three dimensions, which `in` must have (`AF_ERR_SIZE`).
AFAPI void ifft3InPlace(array& in, double factor = 1.0);

/// The Fourier transform along all dimensions of `in`, up to three, times any `factor`. It is `af::fft`,
/// `af::fft2` or `af::fft3`, as `in.numdims()` says, with their sizes, types and errors.
AFAPI array dft(const array& in);
AFAPI array dft(const array& in, dim4 sizes);
AFAPI array dft(const array& in, double factor, dim4 sizes);

/// The inverse transform along the dimensions of `af::dft`, times any `factor`. It does not divide, so
/// `idft(dft(x))` is x times the number of elements in a signal.
AFAPI array idft(const array& in);
AFAPI array idft(const array& in, dim4 sizes);
AFAPI array idft(const array& in, double factor, dim4 sizes);

namespace detail {
AFAPI array halfSpectrum(int rank, const array& in, const dim4& sizes, double factor);
AFAPI array realSignal(int rank, const array& in, bool is_odd, double factor);
}  // namespace detail

/// The Fourier transform of a real array along its first `kRank` dimensions, without the mirrored half. An
/// extent of n along dimension 0 gives n / 2 + 1 frequencies. `sizes` are as for `af::fft2`. The result is
/// multiplied by `factor`, where 0 stands for 1.
/// \throws exception `AF_ERR_TYPE` unless `in` is f32 or f64; `AF_ERR_SIZE` if it has fewer than `kRank`
/// dimensions.
template <int kRank>
array fftR2C(const array& in, const dim4& sizes, double factor = 1.0) {
  static_assert(kRank >= 1 && kRank <= 3, "the rank must be 1, 2 or 3");
  return detail::halfSpectrum(kRank, in, sizes, factor);
}
template <int kRank>
array fftR2C(const array& in, double factor = 1.0) {
  return fftR2C<kRank>(in, dim4(), factor);
}

/// The real signal whose `af::fftR2C` is `in`, times `factor`.
///
/// Only a `factor` of 0 divides by the number of elements in a signal, and so undoes that transform. The m
/// frequencies along dimension 0 give 2(m - 1) elements, or one more if `is_odd`. What no real signal has,
/// such as an imaginary part of frequency 0, is ignored.
/// \throws exception `AF_ERR_TYPE` unless `in` is complex; `AF_ERR_SIZE` if it has fewer than `kRank`
/// dimensions, or the signal would be empty.
template <int kRank>
array fftC2R(const array& in, bool is_odd = false, double factor = 1.0) {
  static_assert(kRank >= 1 && kRank <= 3, "the rank must be 1, 2 or 3");
  return detail::realSignal(kRank, in, is_odd, factor);
}

namespace arrayfuse {
/// Rolls a spectrum so that frequency 0 is in the middle, at position n / 2. It works along `dim`, or along
/// every dimension if that is -1, and keeps any shape and type.
AF_ADDITION array fftShift(const array& in, int dim = -1);
/// Undoes `af::fftShift`. The two differ for odd extents.
AF_ADDITION array ifftShift(const array& in, int dim = -1);
}  // namespace arrayfuse

/// Sets how many plans of Fourier transforms the process keeps for reuse, and drops the oldest beyond that.
/// At first it keeps 32.
AFAPI void setFFTPlanCacheSize(size_t plans);

/// Runs a filter with the taps `b` down each column of `x`: y[i] = b[0] x[i] + b[1] x[i - 1] + ...
///
/// Samples before the first are 0, and the result has the length and the type of `x`. The other dimensions
/// are batches, in which extents of 1 broadcast. Errors are as for `af::convolve`.
AFAPI array fir(const array& b, const array& x);

/// Runs a filter with feedback down each column of `x`: a[0] y[i] + a[1] y[i - 1] + ... = b[0] x[i] + b[1]
/// x[i - 1] + ...
///
/// It starts from zeros, and the result has the length and the type of `x`. The other dimensions are batches,
/// in which extents of 1 broadcast. For a high order, `af::sosFilter` is safer.
/// \throws exception `AF_ERR_TYPE` unless `x` is f32, f64, c32 or c64; `AF_ERR_ARG` unless all three have one
/// type and their batches broadcast; `AF_ERR_SIZE` if `a` or `b` is empty.
AFAPI array iir(const array& b, const array& a, const array& x);

/// Interpolates each column of `in` at `positions`, which count its elements from 0.
///
/// The result has the type of `in`, and the positions' extent along dimension 0. Along the other dimensions
/// the two broadcast. A position that is NaN, or outside by more than its rounding, gives `off_grid`.
/// \throws exception `AF_ERR_ARG` unless `in` is f32, f64, c32 or c64 and the positions are f32 or f64;
/// `AF_ERR_SIZE` if the other dimensions do not broadcast.
AFAPI array approx1(const array& in, const array& positions, interpType method = AF_INTERP_LINEAR,
                    float off_grid = 0.0f);

/// The same along `dim`, where the elements of `in` lie at `start`, `start + step` and so on. The positions
/// run along `dim` too.
/// \throws exception as the form above does, and `AF_ERR_ARG` for a step of 0.
AFAPI array approx1(const array& in, const array& positions, int dim, double start, double step,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0.0f);

/// Interpolates each matrix of `in` at the rows `positions0` and the columns `positions1`, counted from 0.
/// The two broadcast with each other, and give the result's first two extents. Types, batches, `off_grid` and
/// errors are as for `af::approx1`.
AFAPI array approx2(const array& in, const array& positions0, const array& positions1,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0.0f);

/// The same along `dim0` and `dim1`, each with a grid that has a start and a step.
/// \throws exception as the form above does, and `AF_ERR_ARG` for a step of 0 or equal dimensions.
AFAPI array approx2(const array& in, const array& positions0, int dim0, double start0, double step0,
                    const array& positions1, int dim1, double start1, double step1,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0.0f);

/// The convolution of `signal` with `filter`, along as many dimensions as both have, up to three.
///
/// The filter is reversed, and outside the signal are zeros. For n values and m taps, `AF_CONV_EXPAND` gives
/// n + m - 1 values, and the default mode n of those, from number m / 2 on. Further dimensions are batches,
/// in which extents of 1 broadcast. The result has the signal's type; for integers, it is the nearest value
/// of that type. `AF_CONV_AUTO` gives what `AF_CONV_SPATIAL` does, up to rounding, and takes the FFT where
/// that is faster and the data's range allows it.
/// \throws exception `AF_ERR_TYPE` for an f16 or bf16 signal, or a complex filter with a real signal;
/// `AF_ERR_ARG` if the batches do not broadcast.
AFAPI array convolve(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                     convDomain domain = AF_CONV_AUTO);
/// As `af::convolve`, along dimension 0 alone, so each column is a signal.
AFAPI array convolve1(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
/// As `af::convolve`, along at most dimensions 0 and 1, so each channel of an image is filtered alone.
AFAPI array convolve2(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
/// The same as `af::convolve`, along at most dimensions 0 to 2.
AFAPI array convolve3(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);

/// `af::convolve` with `AF_CONV_FREQ`, which multiplies spectra. The rounding error of each element follows
/// the largest result, and a NaN spreads to all.
AFAPI array fftConvolve(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
/// `af::convolve1` with `AF_CONV_FREQ`.
AFAPI array fftConvolve1(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
/// `af::convolve2` with `AF_CONV_FREQ`.
AFAPI array fftConvolve2(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
/// `af::convolve3` with `AF_CONV_FREQ`.
AFAPI array fftConvolve3(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);

/// A separable convolution: the vector `column_filter` along dimension 0, and then the vector `row_filter`
/// along dimension 1. The signal comes last. Modes and types are as with one filter.
/// \throws exception `AF_ERR_ARG` unless both filters are vectors; `AF_ERR_TYPE` as with one filter.
AFAPI array convolve(const array& column_filter, const array& row_filter, const array& signal,
                     convMode mode = AF_CONV_DEFAULT);

/// The median of the window of `rows` x `columns` around each pixel, with the shape and the type of `in`.
///
/// The window has any size, and its tap `size / 2` is the pixel itself. An even count gives the mean of the
/// middle two, and NaN is greatest. `border` says what lies outside, where `AF_PAD_SYM` does not repeat the
/// edge.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64, b8 or of integers of up to 32 bits;
/// `AF_ERR_ARG` for a size below 1.
AFAPI array medfilt(const array& in, dim_t rows = 3, dim_t columns = 3, borderType border = AF_PAD_ZERO);
/// `af::medfilt` with a window of `length` along dimension 0 alone.
AFAPI array medfilt1(const array& in, dim_t length = 3, borderType border = AF_PAD_ZERO);
/// The same as `af::medfilt`.
AFAPI array medfilt2(const array& in, dim_t rows = 3, dim_t columns = 3, borderType border = AF_PAD_ZERO);

/// The convolution of a neural network's layer.
///
/// Each of the K filters, f0 x f1 x C x K, is flipped and moved over each of the N signals, d0 x d1 x C x N.
/// The result has the signal's type and is o0 x o1 x K x N, where o = 1 + (d + 2 padding - (f - 1) dilation -
/// 1) / stride. Only the first two numbers of each `af::dim4` count.
/// \throws exception `AF_ERR_TYPE` unless the signal is f16, bf16, f32 or f64; `AF_ERR_SIZE` if the channels
/// differ, or a filter does not fit in the padded signal; `AF_ERR_ARG` for a stride or a dilation below 1, or
/// a negative padding.
AFAPI array convolve2NN(const array& signal, const array& filter, dim4 stride, dim4 padding, dim4 dilation);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::fftNorm`.
AFAPI af_err af_fft(af_array* out, af_array in, double factor, dim_t n0);
/// The C form of `af::fft2Norm`.
AFAPI af_err af_fft2(af_array* out, af_array in, double factor, dim_t n0, dim_t n1);
/// The C form of `af::fft3Norm`.
AFAPI af_err af_fft3(af_array* out, af_array in, double factor, dim_t n0, dim_t n1, dim_t n2);
/// The C form of `af::ifftNorm`.
AFAPI af_err af_ifft(af_array* out, af_array in, double factor, dim_t n0);
/// The C form of `af::ifft2Norm`.
AFAPI af_err af_ifft2(af_array* out, af_array in, double factor, dim_t n0, dim_t n1);
/// The C form of `af::ifft3Norm`.
AFAPI af_err af_ifft3(af_array* out, af_array in, double factor, dim_t n0, dim_t n1, dim_t n2);
/// The C form of `af::fftInPlace`.
AFAPI af_err af_fft_inplace(af_array in, double factor);
/// The C form of `af::fft2InPlace`.
AFAPI af_err af_fft2_inplace(af_array in, double factor);
/// The C form of `af::fft3InPlace`.
AFAPI af_err af_fft3_inplace(af_array in, double factor);
/// The C form of `af::ifftInPlace`, but it multiplies by `factor` alone.
AFAPI af_err af_ifft_inplace(af_array in, double factor);
/// The C form of `af::ifft2InPlace`, but it multiplies by `factor` alone.
AFAPI af_err af_ifft2_inplace(af_array in, double factor);
/// The C form of `af::ifft3InPlace`, but it multiplies by `factor` alone.
AFAPI af_err af_ifft3_inplace(af_array in, double factor);
/// The C form of `af::fftR2C`, along one dimension.
AFAPI af_err af_fft_r2c(af_array* out, af_array in, double factor, dim_t n0);
/// The C form of `af::fftR2C`, along two dimensions.
AFAPI af_err af_fft2_r2c(af_array* out, af_array in, double factor, dim_t n0, dim_t n1);
/// The C form of `af::fftR2C`, along three dimensions.
AFAPI af_err af_fft3_r2c(af_array* out, af_array in, double factor, dim_t n0, dim_t n1, dim_t n2);
/// The C form of `af::fftC2R`, along one dimension.
AFAPI af_err af_fft_c2r(af_array* out, af_array in, double factor, bool is_odd);
/// The C form of `af::fftC2R`, along two dimensions.
AFAPI af_err af_fft2_c2r(af_array* out, af_array in, double factor, bool is_odd);
/// The C form of `af::fftC2R`, along three dimensions.
AFAPI af_err af_fft3_c2r(af_array* out, af_array in, double factor, bool is_odd);
/// The C form of `af::setFFTPlanCacheSize`.
AFAPI af_err af_set_fft_plan_cache_size(size_t plans);

/// The C form of `af::approx1`.
AFAPI af_err af_approx1(af_array* out, af_array in, af_array positions, af_interp_type method,
                        float off_grid);
/// As `af_approx1`, but an `*out` that is not null is \ref c_outputs "written into".
AFAPI af_err af_approx1_v2(af_array* out, af_array in, af_array positions, af_interp_type method,
                           float off_grid);
/// The C form of `af::approx1`, on a grid with a start and a step.
AFAPI af_err af_approx1_uniform(af_array* out, af_array in, af_array positions, int dim, double start,
                                double step, af_interp_type method, float off_grid);
/// As `af_approx1_uniform`, but an `*out` that is not null is \ref c_outputs "written into".
AFAPI af_err af_approx1_uniform_v2(af_array* out, af_array in, af_array positions, int dim, double start,
                                   double step, af_interp_type method, float off_grid);
/// The C form of `af::approx2`.
AFAPI af_err af_approx2(af_array* out, af_array in, af_array positions0, af_array positions1,
                        af_interp_type method, float off_grid);
/// As `af_approx2`, but an `*out` that is not null is \ref c_outputs "written into".
AFAPI af_err af_approx2_v2(af_array* out, af_array in, af_array positions0, af_array positions1,
                           af_interp_type method, float off_grid);
/// The C form of `af::approx2`, on grids with a start and a step.
AFAPI af_err af_approx2_uniform(af_array* out, af_array in, af_array positions0, int dim0, double start0,
                                double step0, af_array positions1, int dim1, double start1, double step1,
                                af_interp_type method, float off_grid);
/// As `af_approx2_uniform`, but an `*out` that is not null is \ref c_outputs "written into".
AFAPI af_err af_approx2_uniform_v2(af_array* out, af_array in, af_array positions0, int dim0, double start0,
                                   double step0, af_array positions1, int dim1, double start1, double step1,
                                   af_interp_type method, float off_grid);

/// The C form of `af::convolve1`.
AFAPI af_err af_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
/// The C form of `af::convolve2`.
AFAPI af_err af_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
/// The C form of `af::convolve3`.
AFAPI af_err af_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
/// The C form of `af::fftConvolve1`.
AFAPI af_err af_fft_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
/// The C form of `af::fftConvolve2`.
AFAPI af_err af_fft_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
/// The C form of `af::fftConvolve3`.
AFAPI af_err af_fft_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
/// The C form of `af::convolve`, with separable filters.
AFAPI af_err af_convolve2_sep(af_array* out, af_array column_filter, af_array row_filter, af_array signal,
                              af_conv_mode mode);
/// The C form of `af::convolve2NN`. Each list is read as an `af::dim4`.
AFAPI af_err af_convolve2_nn(af_array* out, af_array signal, af_array filter, unsigned stride_count,
                             const dim_t* strides, unsigned padding_count, const dim_t* paddings,
                             unsigned dilation_count, const dim_t* dilations);
/// The C form of `af::fir`.
AFAPI af_err af_fir(af_array* y, af_array b, af_array x);
/// The C form of `af::iir`.
AFAPI af_err af_iir(af_array* y, af_array b, af_array a, af_array x);
/// The C form of `af::medfilt`.
AFAPI af_err af_medfilt(af_array* out, af_array in, dim_t rows, dim_t columns, af_border_type border);
/// The C form of `af::medfilt1`.
AFAPI af_err af_medfilt1(af_array* out, af_array in, dim_t length, af_border_type border);
/// The C form of `af::medfilt2`.
AFAPI af_err af_medfilt2(af_array* out, af_array in, dim_t rows, dim_t columns, af_border_type border);

#ifdef __cplusplus
}
#endif
