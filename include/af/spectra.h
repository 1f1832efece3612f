/// \file
/// Transforms along any dimension, and in short windows, as SciPy defines them. A transform takes f32, f64,
/// c32 or c64, keeps that precision, and throws `AF_ERR_TYPE` for other types. ArrayFire has none of this, so
/// only
/// `<arrayfuse.h>` includes it.
#pragma once

#include <af/array.h>

#ifdef __cplusplus
#include <vector>

namespace af {
namespace arrayfuse {

/// The Fourier transform along each of `dims`, such as `{2}` or `{0, 3}`. The result is complex, in the shape
/// of `in`.
/// \throws exception `AF_ERR_ARG` if a dimension is out of range, or named twice.
AF_ADDITION array fftAlong(const array& in, const std::vector<int>& dims);
/// The inverse of `fftAlong`, which divides by the number of elements in one signal. Its shapes, types and
/// errors are the same.
AF_ADDITION array ifftAlong(const array& in, const std::vector<int>& dims);
/// Moves frequency 0 to the middle of each of `dims`. It keeps the shape and the type, which may be any.
/// \throws exception `AF_ERR_ARG` if a dimension is out of range, or named twice.
AF_ADDITION array fftShiftAlong(const array& in, const std::vector<int>& dims);
/// Undoes `fftShiftAlong`, also for an odd extent. Its shapes, types and errors are the same.
AF_ADDITION array ifftShiftAlong(const array& in, const std::vector<int>& dims);
/// A column with the frequency of each element of a transform of `count` samples that lie `spacing` apart.
/// The negative ones come last. Those of `fftR2C` are the magnitudes of the first `count` / 2 + 1.
/// \throws exception `AF_ERR_SIZE` for a negative `count`, `AF_ERR_ARG` if `spacing` is 0 or not finite, and
/// `AF_ERR_TYPE` unless a transform takes `type`.
AF_ADDITION array fftFrequencies(dim_t count, double spacing = 1, dtype type = f32);

/// The cosine transform of type II along `dim`: element k is 2 sum(x[n] cos(pi k (2n + 1) / 2N)). The result
/// has the shape and the type of `in`.
/// \param orthonormal If set, it is scaled so as to keep lengths.
/// \throws exception `AF_ERR_ARG` if `dim` is out of range.
AF_ADDITION array dct(const array& in, int dim = 0, bool orthonormal = false);
/// The inverse of `dct` with the same `dim` and `orthonormal`. Its shapes, types and errors are the same.
AF_ADDITION array idct(const array& in, int dim = 0, bool orthonormal = false);

/// The short-time Fourier transform: the spectra of frames that have the length n of `window` and lie `hop`
/// apart.
///
/// Samples run along dimension 0. The complex result has frequencies along dimension 0, frames along 1, and
/// then the signal's other dimensions. A real signal has n / 2 + 1 frequencies, and a complex one n. Frame t
/// is centred on sample t `hop`, with zeros outside the signal, and is divided by the window's sum.
/// \throws exception `AF_ERR_ARG` unless `window` is a real vector and `hop` is from 1 to n, or if n is below
/// 3 for a complex signal.
AF_ADDITION array stft(const array& in, const array& window, dim_t hop);
/// The signal whose `stft` with this `window` and `hop` is nearest to `spectra`. It has samples along
/// dimension 0, and then the dimensions of `spectra` from 2 on. It is complex if there are as many
/// frequencies as the window is long.
/// \param length 0 stands for all that the frames cover, which includes any zeros that `stft` added at the
/// end.
/// \throws exception `AF_ERR_TYPE` unless `spectra` is complex, `AF_ERR_SIZE` if its frequencies do not fit
/// the window or `length` is negative, and `AF_ERR_ARG` for a `window` or a `hop` that `stft` refuses.
AF_ADDITION array istft(const array& spectra, const array& window, dim_t hop, dim_t length = 0);

}  // namespace arrayfuse
}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// \name From C
/// Each does what the C++ function of that name does.
/// @{
AFAPI af_err af_fft_along(af_array* out, af_array in, unsigned count, const int* dims);
AFAPI af_err af_ifft_along(af_array* out, af_array in, unsigned count, const int* dims);
AFAPI af_err af_fft_shift_along(af_array* out, af_array in, unsigned count, const int* dims);
AFAPI af_err af_ifft_shift_along(af_array* out, af_array in, unsigned count, const int* dims);
AFAPI af_err af_fft_frequencies(af_array* out, dim_t count, double spacing, af_dtype type);
AFAPI af_err af_dct(af_array* out, af_array in, int dim, bool orthonormal);
AFAPI af_err af_idct(af_array* out, af_array in, int dim, bool orthonormal);
AFAPI af_err af_stft(af_array* out, af_array in, af_array window, dim_t hop);
AFAPI af_err af_istft(af_array* out, af_array spectra, af_array window, dim_t hop, dim_t length);
/// @}

#ifdef __cplusplus
}
#endif
