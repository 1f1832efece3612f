/// \file
/// Earlier names of some functions. They are deprecated, and only call the present ones.
/// \ingroup old
#pragma once

#include <af/algorithm.h>
#include <af/device.h>
#include <af/image.h>
#include <af/signal.h>

#ifdef __cplusplus

namespace af {

/// The old name of `af::getDeviceCount`.
AF_DEPRECATED("Use af::getDeviceCount") inline int devicecount() { return getDeviceCount(); }
/// The old name of `af::getDevice`.
AF_DEPRECATED("Use af::getDevice") inline int deviceget() { return getDevice(); }
/// The old name of `af::setDevice`.
AF_DEPRECATED("Use af::setDevice") inline void deviceset(int device) { setDevice(device); }
/// The old name of `af::deviceInfo`.
AF_DEPRECATED("Use af::deviceInfo")
inline void deviceprop(char* name, char* platform, char* toolkit, char* compute) {
  deviceInfo(name, platform, toolkit, compute);
}

/// The old name of `af::loadImage`.
AF_DEPRECATED("Use af::loadImage") inline array loadimage(const char* path, bool color = false) {
  return loadImage(path, color);
}
/// The old name of `af::saveImage`.
AF_DEPRECATED("Use af::saveImage") inline void saveimage(const char* path, const array& in) {
  saveImage(path, in);
}
/// The old name of `af::gaussianKernel`.
AF_DEPRECATED("Use af::gaussianKernel")
inline array gaussiankernel(int rows, int columns, double row_sigma = 0, double column_sigma = 0) {
  return gaussianKernel(rows, columns, row_sigma, column_sigma);
}
/// The old name of `af::histEqual`.
AF_DEPRECATED("Use af::histEqual") inline array histequal(const array& in, const array& counts) {
  return histEqual(in, counts);
}
/// The old name of `af::colorSpace`.
AF_DEPRECATED("Use af::colorSpace") inline array colorspace(const array& image, CSpace to, CSpace from) {
  return colorSpace(image, to, from);
}
/// The old name of `af::convolve`.
AF_DEPRECATED("Use af::convolve") inline array filter(const array& image, const array& kernel) {
  return convolve(image, kernel);
}

/// The old name of `af::allTrue`.
AF_DEPRECATED("Use af::allTrue") inline array alltrue(const array& in, int dim = -1) {
  return allTrue(in, dim);
}
template <typename T>
AF_DEPRECATED("Use af::allTrue")
T alltrue(const array& in) {
  return allTrue<T>(in);
}
/// The old name of `af::anyTrue`.
AF_DEPRECATED("Use af::anyTrue") inline array anytrue(const array& in, int dim = -1) {
  return anyTrue(in, dim);
}
template <typename T>
AF_DEPRECATED("Use af::anyTrue")
T anytrue(const array& in) {
  return anyTrue<T>(in);
}
/// The old name of `af::product`.
AF_DEPRECATED("Use af::product") inline array mul(const array& in, int dim = -1) { return product(in, dim); }
template <typename T>
AF_DEPRECATED("Use af::product")
T mul(const array& in) {
  return product<T>(in);
}

/// The old name of `af::setUnique`.
AF_DEPRECATED("Use af::setUnique") inline array setunique(const array& in, bool is_sorted = false) {
  return setUnique(in, is_sorted);
}
/// The old name of `af::setUnion`.
AF_DEPRECATED("Use af::setUnion")
inline array setunion(const array& a, const array& b, bool is_unique = false) {
  return setUnion(a, b, is_unique);
}
/// The old name of `af::setIntersect`.
AF_DEPRECATED("Use af::setIntersect")
inline array setintersect(const array& a, const array& b, bool is_unique = false) {
  return setIntersect(a, b, is_unique);
}

}  // namespace af
#endif
