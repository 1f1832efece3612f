/// \file
/// The points that the detectors of af/vision.h find.
/// \ingroup vision
#pragma once

#include <af/defines.h>

/// A handle to an `af::features`, for C.
typedef void* af_features;

#ifdef __cplusplus

namespace af {

class array;

/// The points that a detector has found. They are five f32 columns with a row for each point, on the device
/// of the image. Copies share the columns' memory.
class AFAPI features {
 public:
  /// No points.
  features();
  /// `count` points whose numbers are all 0.
  features(size_t count);
  /// Takes over a handle from the C interface.
  features(af_features handle) : handle_(handle) {}
  /// The same points as `other`.
  features(const features& other);
  /// Takes the points of `other`, and leaves that with none.
  features(features&& other) noexcept : handle_(other.release()) {}
  /// Takes the points of `other`.
  features& operator=(const features& other);
  features& operator=(features&& other) noexcept;
  /// Lets go of the columns. Arrays that were taken from it stay valid.
  ~features();

  /// The number of points.
  size_t getNumFeatures() const;
  /// Each point's column in the image, which is a position along dimension 1. For `af::susan` it is the row.
  array getX() const;
  /// Each point's row in the image, which is a position along dimension 0. For `af::susan` it is the column.
  array getY() const;
  /// Each point's strength, in its detector's own unit. More is stronger.
  array getScore() const;

  /// Each point's direction, from the x axis toward the y axis. It is in radians from `af::orb`, in degrees
  /// from `af::sift` and `af::gloh`, and 0 from the others.
  array getOrientation() const;

  /// Each point's size in pixels: the patch's width from `af::orb`, twice the blur's sigma from `af::sift`
  /// and `af::gloh`, and 1 from the others.
  array getSize() const;

  /// The handle for the C interface, which stays this object's.
  af_features get() const { return handle_; }
  /// Gives up the handle without releasing it.
  af_features release() noexcept {
    af_features handle = handle_;
    handle_ = nullptr;
    return handle;
  }

 private:
  af_features handle_;
};

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// `count` points whose numbers are all 0, to be given to `af_release_features`.
AFAPI af_err af_create_features(af_features* out, dim_t count);
/// A new handle to the same points, to be released by itself.
AFAPI af_err af_retain_features(af_features* out, af_features points);
/// Gives up a handle to points.
AFAPI af_err af_release_features(af_features points);
/// The C form of `af::features::getNumFeatures`.
AFAPI af_err af_get_features_num(dim_t* count, af_features points);
/// The C form of `af::features::getX`. The array is a new handle, to be given to `af_release_array`.
AFAPI af_err af_get_features_xpos(af_array* out, af_features points);
/// The C form of `af::features::getY`. The array is a new handle too.
AFAPI af_err af_get_features_ypos(af_array* out, af_features points);
/// The C form of `af::features::getScore`. The array is a new handle too.
AFAPI af_err af_get_features_score(af_array* out, af_features points);
/// The C form of `af::features::getOrientation`. The array is a new handle too.
AFAPI af_err af_get_features_orientation(af_array* out, af_features points);
/// The C form of `af::features::getSize`. The array is a new handle too.
AFAPI af_err af_get_features_size(af_array* out, af_features points);

#ifdef __cplusplus
}
#endif
