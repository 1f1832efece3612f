// How a TIFF page stores its samples, and how they become pixels.
#pragma once

#include <vector>

#include "io/bitmap.h"
#include "io/modules/tiff_file.h"

namespace fuse::io::tiff {

class Samples {
 public:
  /// Of the current directory. Refuses a kind that we cannot read.
  explicit Samples(const Handle& file);

  /// Whether libtiff must decode the page, and gives it as 8-bit RGBA.
  bool needs_rgba() const { return colours_ == Colours::FromLibtiff; }
  /// Whether each pixel's channels are needed together.
  bool mixes_channels() const { return colours_ >= Colours::Palette; }
  /// Of the pixels.
  int channels() const;
  af_dtype type() const { return needs_rgba() ? u8 : stored_type; }

  /// Widens the `count` samples of one row, and puts them `step` samples apart.
  void unpack(const unsigned char* from, std::int64_t count, unsigned char* to, int step) const;
  /// Turns unpacked samples into pixels. Unless that mixes channels, it is done in place.
  /// \param first_channel That which `stored` starts with.
  void convert(const Bitmap& stored, std::int64_t rows, int first_channel, const Bitmap& pixels) const;

  int bits, stored_channels;
  af_dtype stored_type;  ///< That which holds an unpacked sample.

 private:
  enum class Colours : std::uint8_t { AsStored, Inverted, Palette, Cmyk, Lab, IccLab, FromLibtiff };

  Colours colours_of(const Handle& file) const;
  void read_palette(const Handle& file);
  template <typename Sample>
  void mix(const Sample* from, Sample* to) const;

  Colours colours_;
  std::vector<std::array<std::uint16_t, 3>> palette_;
};

}  // namespace fuse::io::tiff
