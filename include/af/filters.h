/// \file
/// Designing and running filters, as SciPy defines them. Samples run along dimension 0, and the other
/// dimensions are channels. Frequencies are shares of half the sampling rate. ArrayFire has none of this, so
/// only `<arrayfuse.h>` includes it.
#pragma once

#include <af/array.h>

#ifdef __cplusplus
#include <vector>

namespace af {
namespace arrayfuse {

/// The Hann window, 0.5 + 0.5 cos(pi t) for t from -1 to 1, as a column of `length`.
/// \param periodic If set, it is a window of `length` + 1 without its last element, which suits spectra.
/// Otherwise it is symmetric, which suits filters.
/// \throws exception `AF_ERR_SIZE` unless `length` is from 0 to 2^28, and `AF_ERR_TYPE` unless `type` is real
/// and floating.
AF_ADDITION array hannWindow(dim_t length, bool periodic = false, dtype type = f32);
/// The Hamming window, 0.54 + 0.46 cos(pi t). Its arguments, result and errors are those of `hannWindow`.
AF_ADDITION array hammingWindow(dim_t length, bool periodic = false, dtype type = f32);
/// The Blackman window, 0.42 + 0.5 cos(pi t) + 0.08 cos(2 pi t). Its arguments, result and errors are those
/// of `hannWindow`.
AF_ADDITION array blackmanWindow(dim_t length, bool periodic = false, dtype type = f32);
/// The Kaiser window, I0(`beta` sqrt(1 - t^2)) / I0(`beta`), which is otherwise like `hannWindow`. A greater
/// `beta` gives lower side lobes, and a wider main one.
/// \throws exception `AF_ERR_ARG` unless `beta` is from 0 to 700, and what `hannWindow` throws.
AF_ADDITION array kaiserWindow(dim_t length, double beta, bool periodic = false, dtype type = f32);

/// Designs a filter with linear phase for `fir`, by the window method. The taps are a column with the length
/// and the type of `window`. The gain is 1 in the first band that passes: at 0 or at 1 if it reaches there,
/// or else in its middle.
/// \param edges Ascending frequencies between 0 and 1, at which passing and stopping alternate.
/// \param passesZero Whether the first band passes. One edge then gives a low-pass, and two a band-stop.
/// \throws exception `AF_ERR_TYPE` or `AF_ERR_SIZE` unless `window` is a real floating vector, and
/// `AF_ERR_ARG` for other `edges`, or if an even number of taps would have to pass the frequency 1.
AF_ADDITION array firDesign(const array& window, const std::vector<double>& edges, bool passesZero = true);

/// Designs a Butterworth filter, as rows of second-order sections for `sosFilter`. One edge gives (`order` +
/// 1) / 2 rows, and two give `order` rows.
/// \param edges One or two ascending frequencies between 0 and 1, at which the power is halved.
/// \param passesZero If set, it is a low-pass or a band-stop, and otherwise a high-pass or a band-pass.
/// \throws exception `AF_ERR_ARG` for other `edges` or unless `order` is from 1 to 1000, and `AF_ERR_TYPE`
/// unless `type` is real and floating.
AF_ADDITION array butterworth(int order, const std::vector<double>& edges, bool passesZero = true,
                              dtype type = f64);

/// Runs `in` through each of `sections` in turn, from a state of zeros. The result has the shape of `in`, and
/// the type that the two promote to.
/// \param sections A row b0, b1, b2, a0, a1, a2 for each.
/// \throws exception `AF_ERR_TYPE` unless `sections` is f32, f64, c32 or c64, and `AF_ERR_SIZE` unless it has
/// six columns.
AF_ADDITION array sosFilter(const array& sections, const array& in);
/// Filters one piece of a longer signal as the other form does, from `state`, which it replaces with the
/// final state.
/// \param state Empty for the first piece, and then what the last call left: sections x 2, and then the
/// channels. It means what SciPy's `zi` does.
/// \throws exception `AF_ERR_SIZE` for a state of another shape, `AF_ERR_TYPE` for a complex state of a real
/// result, and what the other form throws.
AF_ADDITION array sosFilter(const array& sections, const array& in, array& state);

/// Runs `sosFilter` forwards and then backwards, which squares the gain and shifts no phase. The signal is
/// first extended by its reflection through each end point, for three times the filter's order plus three
/// samples. The result has the shape and the type that `sosFilter` gives. It waits for the device.
/// \throws exception `AF_ERR_SIZE` unless the signal is longer than that extension, and what `sosFilter`
/// throws.
AF_ADDITION array filtfilt(const array& sections, const array& in);

/// The signal at `up` / `down` times its rate, through a low-pass with a Kaiser window. Outside it are zeros.
/// n samples give n `up` / `down`, rounded up, in the type of `in`.
/// \throws exception `AF_ERR_TYPE` unless `in` is f32, f64, c32 or c64, and `AF_ERR_ARG` unless `up` and
/// `down` are positive, and in lowest terms at most 65,536.
AF_ADDITION array resample(const array& in, int up, int down);

}  // namespace arrayfuse
}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// \name From C
/// Each does what the C++ function of that name does.
/// @{
AFAPI af_err af_hann_window(af_array* out, dim_t length, bool periodic, af_dtype type);
AFAPI af_err af_hamming_window(af_array* out, dim_t length, bool periodic, af_dtype type);
AFAPI af_err af_blackman_window(af_array* out, dim_t length, bool periodic, af_dtype type);
AFAPI af_err af_kaiser_window(af_array* out, dim_t length, double beta, bool periodic, af_dtype type);
AFAPI af_err af_fir_design(af_array* out, af_array window, unsigned count, const double* edges,
                           bool passes_zero);
AFAPI af_err af_butterworth(af_array* out, int order, unsigned count, const double* edges, bool passes_zero,
                            af_dtype type);
/// \param state Null for a first piece.
AFAPI af_err af_sos_filter(af_array* out, af_array* next_state, af_array sections, af_array in,
                           af_array state);
AFAPI af_err af_filtfilt(af_array* out, af_array sections, af_array in);
AFAPI af_err af_resample(af_array* out, af_array in, int up, int down);
/// @}

#ifdef __cplusplus
}
#endif
