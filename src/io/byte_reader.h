#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "backend/support.h"
#include "graph/dtype.h"
#include "graph/shape.h"

namespace fuse::io {

static_assert(std::endian::native == std::endian::little, "the file formats are read and written in place");

inline void check_room(std::uint64_t needed, std::uint64_t left, const char* what) {
  if (needed > left)
    fail(AF_ERR_ARG, "it is cut short: {} needs {} bytes, but {} are left", what, needed, left);
}

/// The size of an array that a file describes.
inline std::uint64_t claimed_bytes(af_dtype type, const Shape& shape) {
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (shape[axis] < 0 || !shape.is_countable())
      fail(AF_ERR_ARG, "it claims the impossible shape {}", shape);
  return static_cast<std::uint64_t>(shape.elements()) * size_of(type);
}

/// The shape that a file lists. Extents of 1 past the eighth are left out.
template <typename Extents>
Shape listed_shape(const Extents& extents) {
  Shape shape;
  int rank = 0;
  for (const auto extent : extents) {
    if (rank < kMaxRank)
      shape[rank++] = static_cast<std::int64_t>(extent);
    else if (extent != 1)
      fail(AF_ERR_ARG, "it has more than eight dimensions; reshape it before saving");
  }
  claimed_bytes(u8, shape);
  return shape.declaring(rank).declared_only_if_needed();
}

/// Takes fields from the front of a file, and refuses to pass its end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t count, const char* what) {
    check_room(count, rest_.size(), what);
    const std::string_view field = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return field;
  }

  template <typename T>
  T number(const char* what) {
    T value{};
    take(sizeof value, what).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

 private:
  std::string_view rest_;
};

template <typename T>
void append_number(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace fuse::io
