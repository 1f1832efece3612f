/// \file
/// Finding points in images, describing them and matching them.
///
/// A detector takes one grey image, and waits for the device to count the points. The strongest point comes
/// first, and a limit drops the weakest: `feature_ratio`, above 0 and up to 1, limits them to that share of
/// the pixels. The default thresholds suit values from 0 to 255. A call repeated on one device gives the same
/// result.
/// \ingroup vision
#pragma once

#include <af/defines.h>
#include <af/features.h>

#ifdef __cplusplus

namespace af {

class array;

/// Finds corners by the FAST test. A corner has an arc of `arc_length` pixels, on the circle of radius 3
/// around it, that is all brighter or all darker by more than `threshold`. With `non_max`, it must also
/// outscore its neighbours. None is within `edge`, or 3, of the border.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64, b8 or of integers of up to 32 bits;
/// `AF_ERR_SIZE` unless it is one grey image; `AF_ERR_ARG` unless `threshold` is positive, `arc_length` from
/// 9 to 16, and `feature_ratio` above 0 and at most 1.
AFAPI features fast(const array& in, float threshold = 20.F, unsigned arc_length = 9, bool non_max = true,
                    float feature_ratio = 0.05F, unsigned edge = 3);

/// Finds corners by Harris's method. They are the peaks of det - `k` trace^2 of the gradients' products,
/// averaged by a Gaussian of `sigma`, from 0.5 to 5.
///
/// A `block_size` from 3 to 31 sets the window's width, and with a `sigma` below 0.5 makes its weights equal.
/// It keeps the `max_corners` highest, or if that is 0, all above `min_response`. None is within half the
/// window and 2 more of the border.
/// \throws exception `AF_ERR_TYPE` and `AF_ERR_SIZE` as for `af::fast`; `AF_ERR_ARG` for a number outside
/// these ranges, or a `k` or a needed `min_response` that is not positive.
AFAPI features harris(const array& in, unsigned max_corners = 500, float min_response = 1e5F,
                      float sigma = 1.F, unsigned block_size = 0, float k = 0.04F);

/// Finds corners by the SUSAN test. A corner has fewer than `geometric_threshold` pixels, itself included,
/// nearer than `radius` and within about `difference_threshold` of its value. None is within `edge` + 1, or
/// `radius`, of the border. Unlike the other detectors, it gives the row as x and the column as y.
/// \throws exception `AF_ERR_TYPE` and `AF_ERR_SIZE` as for `af::fast`; `AF_ERR_ARG` unless `radius` is from
/// 1 to 100 and the thresholds are positive.
AFAPI features susan(const array& in, unsigned radius = 3, float difference_threshold = 32.F,
                     float geometric_threshold = 10.F, float feature_ratio = 0.05F, unsigned edge = 3);

/// Finds corners at several scales, and describes each in 256 bits.
///
/// They are the FAST corners with the highest Harris responses, on `levels` images that each shrink by
/// `scale_factor`. Each has an orientation in radians, and a column of 8 u32 in `descriptors`, for
/// `af::hammingMatcher`. With `blur`, those come from a smoothed image, which resists noise.
/// \throws exception `AF_ERR_TYPE` and `AF_ERR_SIZE` as for `af::fast`; `AF_ERR_ARG` unless `scale_factor` is
/// above 1 and the other numbers are positive.
AFAPI void orb(features& found, array& descriptors, const array& image, float fast_threshold = 20.F,
               unsigned max_features = 400, float scale_factor = 1.5F, unsigned levels = 4,
               bool blur = false);

/// Finds blobs of any size, and describes each by the gradients around it.
///
/// Each has an orientation in degrees, and a column of 128 f32 in `descriptors`, for `af::nearestNeighbour`.
/// `layers` scales are searched in each octave, from a blur of `sigma` on. A higher `contrast_threshold` or a
/// lower `edge_threshold` keeps fewer. `double_input` starts from twice the size, which finds smaller blobs.
/// `intensity_scale` takes pixels to the range from 0 to 1.
/// \throws exception `AF_ERR_TYPE` and `AF_ERR_SIZE` as for `af::fast`; `AF_ERR_ARG` unless `layers` is from
/// 1 to 100, `sigma` from 0.5 to 100, `edge_threshold` at least 1, and the other numbers positive.
AFAPI void sift(features& found, array& descriptors, const array& in, unsigned layers = 3,
                float contrast_threshold = 0.04F, float edge_threshold = 10.F, float sigma = 1.6F,
                bool double_input = true, float intensity_scale = 0.00390625F, float feature_ratio = 0.05F);

/// Finds the points of `af::sift`, and describes each by a log-polar column of 272 f32. Arguments and errors
/// are the same.
AFAPI void gloh(features& found, array& descriptors, const array& in, unsigned layers = 3,
                float contrast_threshold = 0.04F, float edge_threshold = 10.F, float sigma = 1.6F,
                bool double_input = true, float intensity_scale = 0.00390625F, float feature_ratio = 0.05F);

/// The difference of two Gaussian blurs. It is the image convolved with an `af::gaussianKernel` of 2
/// `radius1` + 1 on a side, minus the same for `radius2`. Further dimensions are batches, and integers give
/// f32.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64, b8 or of integers of up to 32 bits;
/// `AF_ERR_ARG` unless each radius is from 0 to 10,000.
AFAPI array dog(const array& in, int radius1, int radius2);

/// For each point of `query`, finds the `count` nearest points of `train`.
///
/// Both are matrices with the coordinates along `dim`, so by default each column is a point. The results are
/// `count` x queries: u32 positions in `train`, and distances in the points' type, widened to at least 32
/// bits. The nearest comes first, and of equals the earliest. A distance too large for an integer type is its
/// greatest value, and the order is still right.
/// \param metric `AF_SSD`, which takes no root, `AF_SAD` or `AF_SHD`.
/// \throws exception `AF_ERR_TYPE` unless both have one real type; `AF_ERR_SIZE` unless they are matrices
/// with as many coordinates; `AF_ERR_ARG` unless `dim` is 0 or 1, and `count` from 1 to the number of
/// training points; `AF_ERR_NOT_SUPPORTED` for another metric.
AFAPI void nearestNeighbour(array& positions, array& distances, const array& query, const array& train,
                            dim_t dim = 0, unsigned count = 1, af_match_type metric = AF_SSD);

/// `af::nearestNeighbour` with `AF_SHD`, so that a distance is the number of bits that differ, as u32.
/// \throws exception as there, and `AF_ERR_TYPE` unless the points are unsigned integers.
AFAPI void hammingMatcher(array& positions, array& distances, const array& query, const array& train,
                          dim_t dim = 0, unsigned count = 1);

/// For each pixel, how the window that has it as its top left compares with `pattern`.
///
/// The result has the image's shape, and is f32 for integers. Outside the image is 0. The best match has the
/// least value, or for `AF_NCC` and `AF_ZNCC` the greatest. Further dimensions of `image` are batches.
/// \throws exception `AF_ERR_TYPE` unless the image is f32, f64, b8 or of integers of up to 32 bits, and the
/// pattern has its type, which for `AF_SHD` is unsigned; `AF_ERR_SIZE` unless the pattern is one grey image.
AFAPI array matchTemplate(const array& image, const array& pattern, matchType metric = AF_SAD);

/// Fits a perspective transform to pairs of points, of which many may be wrong.
///
/// It gives the 3 x 3 `matrix` of `type` for which [`x_from` `y_from` 1] times it is a multiple of [`x_to`
/// `y_to` 1] for as many pairs as can be, and how many `inliers` those are. It tries `iterations` samples of
/// four pairs. RANSAC counts a pair that lands within `threshold`; LMedS finds its own threshold, and needs
/// half the pairs to be right. If no sample fixes a transform, both results are 0.
/// \throws exception `AF_ERR_SIZE` unless the four vectors are equally long; `AF_ERR_ARG` for fewer than four
/// pairs, no iterations, or a RANSAC threshold that is not positive; `AF_ERR_TYPE` for complex points, or a
/// `type` other than f32 and f64.
AFAPI void homography(array& matrix, int& inliers, const array& x_from, const array& y_from,
                      const array& x_to, const array& y_to, af_homography_type method = AF_HOMOGRAPHY_RANSAC,
                      float threshold = 3.F, unsigned iterations = 1000, dtype type = f32);

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::fast`.
AFAPI af_err af_fast(af_features* found, af_array in, float threshold, unsigned arc_length, bool non_max,
                     float feature_ratio, unsigned edge);
/// The C form of `af::harris`.
AFAPI af_err af_harris(af_features* found, af_array in, unsigned max_corners, float min_response, float sigma,
                       unsigned block_size, float k);
/// The C form of `af::susan`.
AFAPI af_err af_susan(af_features* found, af_array in, unsigned radius, float difference_threshold,
                      float geometric_threshold, float feature_ratio, unsigned edge);
/// The C form of `af::orb`.
AFAPI af_err af_orb(af_features* found, af_array* descriptors, af_array image, float fast_threshold,
                    unsigned max_features, float scale_factor, unsigned levels, bool blur);
/// The C form of `af::sift`.
AFAPI af_err af_sift(af_features* found, af_array* descriptors, af_array in, unsigned layers,
                     float contrast_threshold, float edge_threshold, float sigma, bool double_input,
                     float intensity_scale, float feature_ratio);
/// The C form of `af::gloh`.
AFAPI af_err af_gloh(af_features* found, af_array* descriptors, af_array in, unsigned layers,
                     float contrast_threshold, float edge_threshold, float sigma, bool double_input,
                     float intensity_scale, float feature_ratio);
/// The C form of `af::dog`.
AFAPI af_err af_dog(af_array* out, af_array in, int radius1, int radius2);
/// The C form of `af::nearestNeighbour`.
AFAPI af_err af_nearest_neighbour(af_array* positions, af_array* distances, af_array query, af_array train,
                                  dim_t dim, unsigned count, af_match_type metric);
/// The C form of `af::hammingMatcher`.
AFAPI af_err af_hamming_matcher(af_array* positions, af_array* distances, af_array query, af_array train,
                                dim_t dim, unsigned count);
/// The C form of `af::matchTemplate`.
AFAPI af_err af_match_template(af_array* out, af_array image, af_array pattern, af_match_type metric);
/// The C form of `af::homography`.
AFAPI af_err af_homography(af_array* matrix, int* inliers, af_array x_from, af_array y_from, af_array x_to,
                           af_array y_to, af_homography_type method, float threshold, unsigned iterations,
                           af_dtype type);

#ifdef __cplusplus
}
#endif
