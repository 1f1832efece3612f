/// \file
/// Loading, filtering, measuring and resampling images.
///
/// An image is an array of height x width x channels, with the top row first. Dimensions that a function does
/// not work along are batches, so a filter treats each channel alone. Unless a function says otherwise, its
/// result has the shape of its input.
/// \ingroup images
#pragma once

#include <af/defines.h>
#include <af/features.h>

#ifdef __cplusplus

namespace af {

class array;

/// Reads an image file as f32 in its stored range, such as 0 to 255 for 8 bits and 0 to 65535 for 16.
///
/// By default it is grey: 0.2989 R + 0.587 G + 0.114 B, or a JPEG's own luma. With `is_color` it has 3
/// channels, or 4 if the file has transparency. It is the file's first page, turned as its orientation tag
/// says. The content tells the format, which is PNG, JPEG, TIFF, BMP, PNM, GIF, WebP, TGA, PFM, EXR or HDR.
/// \throws exception `AF_ERR_RUNTIME` for a file that is missing or damaged; `AF_ERR_NOT_SUPPORTED` for
/// another format; `AF_ERR_NOT_CONFIGURED` for one that this build lacks; `AF_ERR_SIZE` past the limit on
/// pixels, which is 2^28 by default.
AFAPI array loadImage(const char* filename, bool is_color = false);

/// Reads an image file as it is stored, with its own type and channels, and without turning it. The pages of
/// a stack or an animation lie along dimension 3.
/// \throws exception as `af::loadImage` does, and `AF_ERR_SIZE` if the pages differ in size or type.
AFAPI array loadImageNative(const char* filename);

/// Writes an image in the format of the file's extension, scaled to 8 bits.
///
/// If the maximum is at most 1, values are multiplied by 255, and if it is 256 to 65535, divided by 257. They
/// are then clamped and truncated. PFM, EXR and HDR get the values as f32 instead, without scaling. A save
/// that fails leaves an existing file as it was.
/// \throws exception `AF_ERR_SIZE` unless `in` is one image with 1 to 4 channels that the format holds;
/// `AF_ERR_TYPE` if it is complex; `AF_ERR_RUNTIME` if the file cannot be written; `AF_ERR_NOT_SUPPORTED` for
/// an unknown extension.
AFAPI void saveImage(const char* filename, const array& in);

/// Writes an image in its own type, without scaling.
///
/// TIFF holds every integer type, f16, f32 and f64, any number of channels, and pages along dimension 3. PNG
/// and PNM hold u8 and u16, EXR holds f16, f32 and u32, PFM and HDR hold f32, and the others u8.
/// \throws exception `AF_ERR_TYPE` or `AF_ERR_SIZE` for what the format does not hold; `AF_ERR_RUNTIME` and
/// `AF_ERR_NOT_SUPPORTED` as for `af::saveImage`.
AFAPI void saveImageNative(const char* filename, const array& in);

/// As `af::saveImage`, but the file stays in memory. The result is a handle, to be given to
/// `af::deleteImageMem`.
AFAPI void* saveImageMem(const array& in, imageFormat format = AF_FIF_PNG);

/// Reads the file behind a handle of `af::saveImageMem`, as f32 with its own channels. It is the first page,
/// turned as in `af::loadImage`.
/// \throws exception `AF_ERR_ARG` for any other pointer.
AFAPI array loadImageMem(const void* handle);

/// The same, from the `size` bytes of any image file.
/// \throws exception as `af::loadImage` does.
AFAPI array loadImageMem(const void* bytes, size_t size);

/// Frees the file behind a handle of `af::saveImageMem`.
/// \throws exception `AF_ERR_ARG` for any other pointer.
AFAPI void deleteImageMem(void* handle);

/// Whether image files can be read and written. It is always true, as BMP and PNM need no library.
AFAPI bool isImageIOAvailable();

namespace arrayfuse {
/// The bytes of the file behind a `handle` of `saveImageMem`, which last until it is deleted. Their number
/// goes to `size`.
/// \throws exception `AF_ERR_ARG` unless `handle` is such a handle.
AF_ADDITION const void* imageMemBytes(const void* handle, size_t* size);
}  // namespace arrayfuse

/// An f32 filter of `rows` x `columns` with Gaussian weights that sum to 1, for `af::convolve2`. `row_sigma`
/// is the width along dimension 0, in pixels. A sigma of 0 means a quarter of the size.
/// \throws exception `AF_ERR_SIZE` for a size below 1.
AFAPI array gaussianKernel(int rows, int columns, double row_sigma = 0, double column_sigma = 0);

/// The slopes along dimension 0 (`dx`) and dimension 1 (`dy`), as central differences that are one-sided at
/// the ends. They have the type of `in`. For the derivative of a function, see `af::gradient`.
/// \throws exception `AF_ERR_TYPE` unless `in` is f32, f64, c32 or c64.
AFAPI void grad(array& dx, array& dy, const array& in);

/// Sobel's derivatives along dimension 0 (`dx`) and dimension 1 (`dy`), next minus previous and not
/// normalised. Borders mirror without repeating the edge. Integers and b8 give s32.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64, b8 or of integers of up to 32 bits;
/// `AF_ERR_ARG` unless `size` is 3, 5 or 7.
AFAPI void sobel(array& dx, array& dy, const array& image, unsigned size = 3);

/// The strength of edges: the length of Sobel's gradient, or with `fast`, |dx| + |dy|. Integers give f32.
/// Errors are as above.
AFAPI array sobel(const array& image, unsigned size = 3, bool fast = false);

/// Smooths an image but keeps its edges. Each pixel becomes a mean of its neighbours, weighted by Gaussians
/// of distance and of contrast, out to 1.5 `spatial_sigma`. The edge repeats. Each channel is filtered alone,
/// whatever `is_color` says. Integers give f32.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64, b8 or of integers of up to 32 bits;
/// `AF_ERR_ARG` unless the sigmas are positive, and the spatial one at most 10,000.
AFAPI array bilateral(const array& in, float spatial_sigma, float chromatic_sigma, bool is_color = false);

/// Flattens an image into patches of one colour, and keeps its type. Each pixel moves, up to `iterations`
/// times, to the mean place and colour of those within 1.5 `spatial_sigma` and `chromatic_sigma` of it, and
/// takes the final colour. With `is_color`, three channels are one colour.
/// \throws exception `AF_ERR_TYPE` for f16, bf16 or a complex type; `AF_ERR_ARG` for sigmas as in
/// `af::bilateral`; `AF_ERR_SIZE` if `is_color` is set without three channels.
AFAPI array meanShift(const array& in, float spatial_sigma, float chromatic_sigma, unsigned iterations,
                      bool is_color = false);

/// Smooths an image by `iterations` steps of a diffusion that slows at edges. `conductance` is relative to
/// the image's root mean square gradient, and usually 0.5 to 2. A `timestep` above 0.125 may be unstable.
/// Integers give f32.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64 or of integers of up to 32 bits; `AF_ERR_ARG`
/// unless the time step and the conductance are positive.
AFAPI array anisotropicDiffusion(const array& in, float timestep, float conductance, unsigned iterations,
                                 fluxFunction flux = AF_FLUX_EXPONENTIAL,
                                 diffusionEq equation = AF_DIFFUSION_GRAD);

/// Sharpens an image that `af::convolve2` has blurred with the point spread function `psf`, which should sum
/// to 1. Landweber's method, the default, converges for a `relaxation` below 2. Richardson and Lucy's ignores
/// that factor, and is for images with no negative values. Integers give f32.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64 or of integers of up to 32 bits;
/// `AF_ERR_SIZE` unless `psf` is one matrix with elements; `AF_ERR_ARG` if Landweber's `relaxation` is not
/// positive.
AFAPI array iterativeDeconv(const array& in, const array& psf, unsigned iterations, float relaxation,
                            iterativeDeconvAlgo algorithm);

/// Sharpens an image as `af::iterativeDeconv` does, in one step, with Tikhonov's filter. A larger `gamma`
/// gives less noise and less sharpness.
/// \throws exception `AF_ERR_TYPE` and `AF_ERR_SIZE` as there; `AF_ERR_ARG` unless `gamma` is positive.
AFAPI array inverseDeconv(const array& in, const array& psf, float gamma, inverseDeconvAlgo algorithm);

/// Grows bright regions: each pixel becomes the greatest value under the entries of `mask` that are above 0.
///
/// The mask's entry `size / 2` lies on the pixel, and it is not reflected. What lies outside the image is
/// ignored, and so is NaN. The type stays.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64, b8 or of integers of up to 32 bits;
/// `AF_ERR_SIZE` unless `mask` is one matrix with elements.
AFAPI array dilate(const array& in, const array& mask);
/// Shrinks bright regions: each pixel becomes the least value under `mask`. All else is as for `af::dilate`.
AFAPI array erode(const array& in, const array& mask);
/// `af::dilate` for volumes, with a mask of up to three dimensions.
AFAPI array dilate3(const array& in, const array& mask);
/// `af::erode` for volumes, with a mask of up to three dimensions.
AFAPI array erode3(const array& in, const array& mask);

/// The greatest value in the window of `rows` x `columns` around each pixel, in the image's type. As in
/// ArrayFire, the outside is ignored whatever `border` says.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64, b8 or of integers of up to 32 bits;
/// `AF_ERR_ARG` for a size below 1.
AFAPI array maxfilt(const array& in, dim_t rows = 3, dim_t columns = 3, borderType border = AF_PAD_ZERO);
/// The least value in the window around each pixel. All else is as for `af::maxfilt`.
AFAPI array minfilt(const array& in, dim_t rows = 3, dim_t columns = 3, borderType border = AF_PAD_ZERO);

/// Finds thin edges by Canny's method, as a b8 mask.
///
/// An edge needs one pixel whose gradient reaches the high threshold, and goes on while it reaches the low
/// one. `low` and `high` are ratios of the strongest edge. With `AF_CANNY_THRESHOLD_AUTO_OTSU`, the high
/// threshold comes from the image, and `low` is a ratio of that. `sobel_size` and `fast` are as in
/// `af::sobel`.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64 or of integers of up to 32 bits; `AF_ERR_ARG`
/// unless 0 <= `low` <= `high` <= 1 and `sobel_size` is 3, 5 or 7.
AFAPI array canny(const array& in, cannyThreshold kind, float low, float high, unsigned sobel_size = 3,
                  bool fast = false);

/// Labels the connected regions of a mask with the numbers from 1, in the memory order of their first pixels.
/// The background is 0, and the result has `type`.
/// \throws exception `AF_ERR_TYPE` unless `in` is b8, and `type` is a real type other than b8 that can count
/// the regions.
AFAPI array regions(const array& in, connectivity neighbours = AF_CONNECTIVITY_4, dtype type = f32);

/// Grows a region of similar pixels from seeds, whose places are in `rows` and `columns`.
///
/// The result has the image's type. It is `value` where a pixel is 8-connected to a seed by pixels within
/// `multiplier` standard deviations of the mean, and 0 elsewhere. The statistics are first those within
/// `radius` of the seeds, and then `iterations` times those of the region.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64 or of integers of up to 32 bits;
/// `AF_ERR_SIZE` unless it is one grey image; `AF_ERR_ARG` for no seeds, a seed outside the image, or
/// negative `iterations`.
AFAPI array confidenceCC(const array& in, const array& rows, const array& columns, unsigned radius,
                         unsigned multiplier, int iterations, double value);
/// The same, with `seeds` as n x 2 (`AF_ERR_SIZE`): the rows, and then the columns.
AFAPI array confidenceCC(const array& in, const array& seeds, unsigned radius, unsigned multiplier,
                         int iterations, double value);
/// The same, with `count` seeds on the host.
AFAPI array confidenceCC(const array& in, size_t count, const unsigned* rows, const unsigned* columns,
                         unsigned radius, unsigned multiplier, int iterations, double value);

/// Counts the values in each of `bins` equal parts of the range from `low` to `high`. Each 2-D slice gives a
/// u32 column. Values beyond the range count in the end bins, and NaN in none.
/// \throws exception `AF_ERR_TYPE` for a complex array; `AF_ERR_ARG` for no bins, or a range that is not
/// finite or runs downwards.
AFAPI array histogram(const array& in, unsigned bins, double low, double high);
/// The same over the range of all the finite values, for which it waits for the device.
AFAPI array histogram(const array& in, unsigned bins);

/// Raises the contrast by spreading the levels 0, 1, 2... of `in` evenly. `counts` has the number of pixels
/// at each level, as `af::histogram` gives it. The type stays.
/// \throws exception `AF_ERR_TYPE` for a complex array; `AF_ERR_SIZE` unless `counts` is a vector.
AFAPI array histEqual(const array& in, const array& counts);

/// The summed area table: the sum of all pixels up to each row and column, these included. Narrow integers
/// and b8 widen to 32 bits.
/// \throws exception `AF_ERR_TYPE` for f16, bf16 or a complex type.
AFAPI array sat(const array& in);

/// An image's mass and first moments, as an f32 column for each 2-D slice. It holds those that `which` asks
/// for, in the order M00, M01, M10, M11: the sum of the pixels, and their sums weighted by the row, by the
/// column and by both.
/// \throws exception `AF_ERR_TYPE` for a complex array; `AF_ERR_ARG` if `which` names none.
AFAPI array moments(const array& in, momentType which = AF_MOMENT_FIRST_ORDER);

/// The same for one slice, as up to four host numbers, computed in f64 if the device has that.
/// \throws exception `AF_ERR_SIZE` unless `in` is one grey image.
AFAPI void moments(double* out, const array& in, momentType which = AF_MOMENT_FIRST_ORDER);

/// One grey channel, as the weighted sum of red, green and blue. Integers give f32.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64 or of integers of up to 32 bits;
/// `AF_ERR_SIZE` unless it has three channels.
AFAPI array rgb2gray(const array& in, float red = 0.2126F, float green = 0.7152F, float blue = 0.0722F);

/// Three channels that are multiples of one. Integers give f32, unless every factor is 1.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64, b8 or of integers of up to 32 bits;
/// `AF_ERR_SIZE` unless it has one channel.
AFAPI array gray2rgb(const array& in, float red = 1, float green = 1, float blue = 1);

/// Converts red, green and blue to hue, saturation and value. Every channel runs from 0 to 1.
/// \throws exception `AF_ERR_TYPE` unless `in` is f32 or f64; `AF_ERR_SIZE` unless it has three channels.
AFAPI array rgb2hsv(const array& in);
/// The inverse of `af::rgb2hsv`, with its ranges, types and errors.
AFAPI array hsv2rgb(const array& in);

/// Converts red, green and blue from 0 to 1 to luma from 16 to 235 and two chromas from 16 to 240.
/// \throws exception `AF_ERR_TYPE` unless `in` is f32 or f64; `AF_ERR_SIZE` unless it has three channels.
AFAPI array rgb2ycbcr(const array& in, YCCStd standard = AF_YCC_601);
/// The inverse of `af::rgb2ycbcr`, with its ranges, types and errors.
AFAPI array ycbcr2rgb(const array& in, YCCStd standard = AF_YCC_601);

/// Converts between any two colour spaces, by way of RGB. The target comes first. Ranges, types and errors
/// are those of the functions above, with their defaults.
AFAPI array colorSpace(const array& image, CSpace to, CSpace from);

/// Resamples an image to `rows` x `columns`. Pixel i of m reads position i * n / m of n, and nothing is
/// smoothed before shrinking. The type stays, and a blend of integers is the nearest value.
/// \param method `AF_INTERP_NEAREST`, `AF_INTERP_LOWER`, or one of those with `BI` in their name.
/// \throws exception `AF_ERR_TYPE` for f16 or bf16; `AF_ERR_ARG` for another method; `AF_ERR_SIZE` for a size
/// below 1.
AFAPI array resize(const array& in, dim_t rows, dim_t columns, interpType method = AF_INTERP_NEAREST);

/// The same, with the height and the width multiplied by positive factors (`AF_ERR_ARG`). The sizes are
/// truncated, but not for the factor's own rounding: 224.f / 270 of 270 is 224.
AFAPI array resize(float factor0, float factor1, const array& in, interpType method = AF_INTERP_NEAREST);
AFAPI array resize(float factor, const array& in, interpType method = AF_INTERP_NEAREST);

/// Warps an image by an affine or a perspective matrix.
///
/// Pixel (i, j) of the result reads the position [i j 1] times `matrix`, and is 0 if that is outside. With
/// `inverse` false, the matrix is inverted first. The result is `rows` x `columns`, or if either is 0, the
/// input's size. Batches of images and of matrices broadcast. Types and methods are as for `af::resize`.
/// \throws exception as `af::resize` does; `AF_ERR_TYPE` unless `matrix` is f32 or f64; `AF_ERR_SIZE` unless
/// it is 3 x 2, or 3 x 3 for a perspective, and the batches broadcast.
AFAPI array transform(const array& in, const array& matrix, dim_t rows = 0, dim_t columns = 0,
                      interpType method = AF_INTERP_NEAREST, bool inverse = true);

/// The corners (0, 0), (0, d0), (d1, d0) and (d1, 0), moved by `matrix` as in `af::transform`. They are the
/// rows of a 4 x 2 array of the matrix's type.
/// \throws exception `AF_ERR_TYPE` unless `matrix` is f32 or f64; `AF_ERR_SIZE` unless it is one matrix of 3
/// x 2 or 3 x 3.
AFAPI array transformCoordinates(const array& matrix, float d0, float d1);

/// Turns an image anticlockwise about its middle, by `angle` in radians. What comes from outside is 0.
/// Without `crop`, the result grows to hold it all. Types and methods are as for `af::resize`, but b8 gives
/// u8.
/// \throws exception as `af::resize` does, and `AF_ERR_ARG` unless the angle is finite.
AFAPI array rotate(const array& in, float angle, bool crop = true, interpType method = AF_INTERP_NEAREST);

/// Moves an image: pixel (i, j) reads (i + `offset0`, j + `offset1`), so positive offsets move it up and
/// left. Sizes, the outside, types and methods are as for `af::transform`.
AFAPI array translate(const array& in, float offset0, float offset1, dim_t rows = 0, dim_t columns = 0,
                      interpType method = AF_INTERP_NEAREST);

/// Magnifies an image from its top left: pixel (i, j) reads (i / `factor0`, j / `factor1`), or 0 outside. A
/// size of 0 stands for the scaled one, and a factor of 0 fits the size. Types, methods and errors are as for
/// `af::resize`.
AFAPI array scale(const array& in, float factor0, float factor1, dim_t rows = 0, dim_t columns = 0,
                  interpType method = AF_INTERP_NEAREST);

/// Shears an image: pixel (i, j) reads (i + j tan `angle0`, j + i tan `angle1`), or with `inverse` false,
/// moves there. Sizes, the outside, types and methods are as for `af::transform`.
AFAPI array skew(const array& in, float angle0, float angle1, dim_t rows = 0, dim_t columns = 0,
                 bool inverse = true, interpType method = AF_INTERP_NEAREST);

/// Lays each patch of `size0` x `size1` out as a column, or without `as_columns` as a row. It takes any type.
///
/// Patches start a stride apart in the image padded with zeros. Dimension 0 runs fastest, both within a patch
/// and among them.
/// \throws exception `AF_ERR_ARG` unless the strides are positive, the padding is from 0 to below the patch's
/// size, and a patch fits the padded image.
AFAPI array unwrap(const array& in, dim_t size0, dim_t size1, dim_t stride0, dim_t stride1,
                   dim_t padding0 = 0, dim_t padding1 = 0, bool as_columns = true);

/// Puts the patches of `af::unwrap` back into an image of `rows` x `columns`, and adds where they overlap.
/// \throws exception `AF_ERR_ARG` as there; `AF_ERR_SIZE` unless `in` has the shape that `af::unwrap` would
/// give.
AFAPI array wrap(const array& in, dim_t rows, dim_t columns, dim_t size0, dim_t size1, dim_t stride0,
                 dim_t stride1, dim_t padding0 = 0, dim_t padding1 = 0, bool as_columns = true);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::loadImage`.
AFAPI af_err af_load_image(af_array* out, const char* filename, bool is_color);
/// The C form of `af::loadImageNative`.
AFAPI af_err af_load_image_native(af_array* out, const char* filename);
/// The C form of `af::saveImage`.
AFAPI af_err af_save_image(const char* filename, af_array in);
/// The C form of `af::saveImageNative`.
AFAPI af_err af_save_image_native(const char* filename, af_array in);
/// The C form of `af::saveImageMem`.
AFAPI af_err af_save_image_memory(void** handle, af_array in, af_image_format format);
/// The C form of `af::loadImageMem`, for a handle.
AFAPI af_err af_load_image_memory(af_array* out, const void* handle);
/// The C form of `af::deleteImageMem`.
AFAPI af_err af_delete_image_memory(void* handle);
/// The C form of `af::isImageIOAvailable`.
AFAPI af_err af_is_image_io_available(bool* available);

/// The C form of `af::gaussianKernel`.
AFAPI af_err af_gaussian_kernel(af_array* out, int rows, int columns, double row_sigma, double column_sigma);
/// The C form of `af::grad`.
AFAPI af_err af_gradient(af_array* dx, af_array* dy, af_array in);
/// The C form of `af::sobel`.
AFAPI af_err af_sobel_operator(af_array* dx, af_array* dy, af_array image, unsigned size);
/// The C form of `af::bilateral`.
AFAPI af_err af_bilateral(af_array* out, af_array in, float spatial_sigma, float chromatic_sigma,
                          bool is_color);
/// The C form of `af::meanShift`.
AFAPI af_err af_mean_shift(af_array* out, af_array in, float spatial_sigma, float chromatic_sigma,
                           unsigned iterations, bool is_color);
/// The C form of `af::anisotropicDiffusion`.
AFAPI af_err af_anisotropic_diffusion(af_array* out, af_array in, float timestep, float conductance,
                                      unsigned iterations, af_flux_function flux, af_diffusion_eq equation);
/// The C form of `af::iterativeDeconv`.
AFAPI af_err af_iterative_deconv(af_array* out, af_array in, af_array psf, unsigned iterations,
                                 float relaxation, af_iterative_deconv_algo algorithm);
/// The C form of `af::inverseDeconv`.
AFAPI af_err af_inverse_deconv(af_array* out, af_array in, af_array psf, float gamma,
                               af_inverse_deconv_algo algorithm);

/// The C form of `af::dilate`.
AFAPI af_err af_dilate(af_array* out, af_array in, af_array mask);
/// The C form of `af::erode`.
AFAPI af_err af_erode(af_array* out, af_array in, af_array mask);
/// The C form of `af::dilate3`.
AFAPI af_err af_dilate3(af_array* out, af_array in, af_array mask);
/// The C form of `af::erode3`.
AFAPI af_err af_erode3(af_array* out, af_array in, af_array mask);
/// The C form of `af::maxfilt`.
AFAPI af_err af_maxfilt(af_array* out, af_array in, dim_t rows, dim_t columns, af_border_type border);
/// The C form of `af::minfilt`.
AFAPI af_err af_minfilt(af_array* out, af_array in, dim_t rows, dim_t columns, af_border_type border);

/// The C form of `af::canny`.
AFAPI af_err af_canny(af_array* out, af_array in, af_canny_threshold kind, float low, float high,
                      unsigned sobel_size, bool fast);
/// The C form of `af::regions`.
AFAPI af_err af_regions(af_array* out, af_array in, af_connectivity neighbours, af_dtype type);
/// The C form of `af::confidenceCC`.
AFAPI af_err af_confidence_cc(af_array* out, af_array in, af_array rows, af_array columns, unsigned radius,
                              unsigned multiplier, int iterations, double value);

/// The C form of `af::histogram`.
AFAPI af_err af_histogram(af_array* out, af_array in, unsigned bins, double low, double high);
/// The C form of `af::histEqual`.
AFAPI af_err af_hist_equal(af_array* out, af_array in, af_array counts);
/// The C form of `af::sat`.
AFAPI af_err af_sat(af_array* out, af_array in);
/// The C form of `af::moments`.
AFAPI af_err af_moments(af_array* out, af_array in, af_moment_type which);
/// The C form of `af::moments`, with host numbers. `out` has room for one for each moment that is asked for.
AFAPI af_err af_moments_all(double* out, af_array in, af_moment_type which);

/// The C form of `af::rgb2gray`.
AFAPI af_err af_rgb2gray(af_array* out, af_array in, float red, float green, float blue);
/// The C form of `af::gray2rgb`.
AFAPI af_err af_gray2rgb(af_array* out, af_array in, float red, float green, float blue);
/// The C form of `af::rgb2hsv`.
AFAPI af_err af_rgb2hsv(af_array* out, af_array in);
/// The C form of `af::hsv2rgb`.
AFAPI af_err af_hsv2rgb(af_array* out, af_array in);
/// The C form of `af::rgb2ycbcr`.
AFAPI af_err af_rgb2ycbcr(af_array* out, af_array in, af_ycc_std standard);
/// The C form of `af::ycbcr2rgb`.
AFAPI af_err af_ycbcr2rgb(af_array* out, af_array in, af_ycc_std standard);
/// The C form of `af::colorSpace`.
AFAPI af_err af_color_space(af_array* out, af_array image, af_cspace_t to, af_cspace_t from);

/// The C form of `af::resize`.
AFAPI af_err af_resize(af_array* out, af_array in, dim_t rows, dim_t columns, af_interp_type method);
/// The C form of `af::transform`.
AFAPI af_err af_transform(af_array* out, af_array in, af_array matrix, dim_t rows, dim_t columns,
                          af_interp_type method, bool inverse);

/// As `af_transform`, but an `*out` that is not null is \ref c_outputs "written into".
AFAPI af_err af_transform_v2(af_array* out, af_array in, af_array matrix, dim_t rows, dim_t columns,
                             af_interp_type method, bool inverse);
/// The C form of `af::transformCoordinates`.
AFAPI af_err af_transform_coordinates(af_array* out, af_array matrix, float d0, float d1);
/// The C form of `af::rotate`.
AFAPI af_err af_rotate(af_array* out, af_array in, float angle, bool crop, af_interp_type method);
/// The C form of `af::translate`.
AFAPI af_err af_translate(af_array* out, af_array in, float offset0, float offset1, dim_t rows, dim_t columns,
                          af_interp_type method);
/// The C form of `af::scale`.
AFAPI af_err af_scale(af_array* out, af_array in, float factor0, float factor1, dim_t rows, dim_t columns,
                      af_interp_type method);
/// The C form of `af::skew`. The last two arguments are the other way round in C++.
AFAPI af_err af_skew(af_array* out, af_array in, float angle0, float angle1, dim_t rows, dim_t columns,
                     af_interp_type method, bool inverse);
/// The C form of `af::unwrap`.
AFAPI af_err af_unwrap(af_array* out, af_array in, dim_t size0, dim_t size1, dim_t stride0, dim_t stride1,
                       dim_t padding0, dim_t padding1, bool as_columns);
/// The C form of `af::wrap`.
AFAPI af_err af_wrap(af_array* out, af_array in, dim_t rows, dim_t columns, dim_t size0, dim_t size1,
                     dim_t stride0, dim_t stride1, dim_t padding0, dim_t padding1, bool as_columns);
/// As `af_wrap`, but an `*out` that is not null is \ref c_outputs "written into".
AFAPI af_err af_wrap_v2(af_array* out, af_array in, dim_t rows, dim_t columns, dim_t size0, dim_t size1,
                        dim_t stride0, dim_t stride1, dim_t padding0, dim_t padding1, bool as_columns);

#ifdef __cplusplus
}
#endif
