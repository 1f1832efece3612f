#pragma once

#include <cstdint>
#include <memory>

#include "graph/dtype.h"
#include "io/size_limits.h"

namespace fuse::io {

/// What an image file says of one of its pictures.
struct Page {
  /// Refuses one that is empty or past the limit.
  Page(std::int64_t rows, std::int64_t columns, int channel_count, af_dtype sample_type)
      : height(rows), width(columns), channels(channel_count), type(sample_type) {
    if (height < 1 || width < 1 || channels < 1)
      fail(AF_ERR_RUNTIME, "it claims to be {} pixels high and {} wide, with {} channels", height, width,
           channels);
    check_pixel_count(height, width, channels);
  }

  Shape shape() const { return Shape(height, width, channels); }
  std::int64_t row_bytes() const { return width * channels * size_of(type); }
  bool is_colour() const { return channels >= 3; }
  bool has_alpha() const { return channels == 2 || channels == 4; }

  std::int64_t height, width;
  int channels;  ///< Up to four are grey, grey and alpha, RGB or RGBA.
  af_dtype type;
  int orientation = 1;  ///< As TIFF and Exif number it. With 1, the picture is upright as it is stored.
};

/// Pixels on the host, as files hold them: row by row from the top, with each pixel's channels together.
struct Bitmap : Page {
  /// The samples are yet to be written.
  explicit Bitmap(const Page& page)
      : Page(page), samples(std::make_unique_for_overwrite<unsigned char[]>(height * row_bytes())) {}
  Bitmap(std::int64_t rows, std::int64_t columns, int channel_count, af_dtype sample_type)
      : Bitmap(Page(rows, columns, channel_count, sample_type)) {}

  unsigned char* row(std::int64_t y) const { return samples.get() + y * row_bytes(); }
  char* data() const { return reinterpret_cast<char*>(samples.get()); }

  std::unique_ptr<unsigned char[]> samples;
};

}  // namespace fuse::io
