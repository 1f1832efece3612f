// What each image format provides. An error gives only the cause.
//
// libpng and libjpeg report an error by calling a function that must not return. Ours throw, and so unwind
// through the libraries' C frames, which have unwind tables on 64-bit Linux. Unlike longjmp, that runs
// destructors.
#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "io/bitmap.h"
#include "io/layout.h"

namespace fuse::io {

/// Takes part of a page, as a box of rows x columns x channels in row-major order.
using Paint = std::function<void(const Box& box, const char* samples)>;

/// An open image file.
class ImageReader {
 public:
  virtual ~ImageReader() = default;

  /// Nothing past the last page. There is always a first.
  virtual std::optional<Page> page(std::int64_t index) = 0;
  /// Paints all of a page that `page` has described. Pages are read in rising order.
  virtual void read(std::int64_t index, const Paint& paint) = 0;
};

struct Codec {
  /// `file` outlives the result.
  /// \param prefers_luma Whether a file that stores brightness apart from colour is to give only that.
  std::unique_ptr<ImageReader> (*open)(const File& file, bool prefers_luma);
  /// Fills an empty file with height x width x channels x pages, which are of a kind that the format holds.
  void (*write)(const File& file, const Outgoing& image);
};

extern const Codec kBmpCodec, kPnmCodec, kPfmCodec;
// Weak, so that the address is null for a codec that was left out of the build.
[[gnu::weak, gnu::visibility("hidden")]] extern const Codec kPngCodec;
[[gnu::weak, gnu::visibility("hidden")]] extern const Codec kJpegCodec;

inline Page page_of(const Outgoing& image) {
  return {image.shape[0], image.shape[1], static_cast<int>(image.shape[2]), image.type};
}

/// Calls `take(top, rows, samples)` for each band of one page's rows.
void for_each_band(const Outgoing& image, std::int64_t page, std::int64_t band_rows, const auto& take) {
  for (std::int64_t top = 0; top < image.shape[0]; top += band_rows) {
    const std::int64_t rows = std::min(band_rows, image.shape[0] - top);
    take(top, rows, image.fetch({Shape(rows, image.shape[1], image.shape[2]), {top, 0, 0, page}}, true));
  }
}

/// Enough rows to transpose quickly.
inline constexpr std::int64_t kBandRows = 256;

inline Bitmap bitmap_of(const Outgoing& image) {
  Bitmap bitmap(page_of(image));
  for_each_band(image, 0, kBandRows, [&](std::int64_t top, std::int64_t, std::string_view samples) {
    std::memcpy(bitmap.row(top), samples.data(), samples.size());
  });
  return bitmap;
}

/// For a format of one page, which is decoded at once.
inline std::unique_ptr<ImageReader> reader_of(Bitmap bitmap) {
  struct Whole final : ImageReader {
    explicit Whole(Bitmap given) : decoded(std::move(given)) {}
    std::optional<Page> page(std::int64_t index) override {
      return index == 0 ? std::optional<Page>(decoded) : std::nullopt;
    }
    void read(std::int64_t /*index*/, const Paint& paint) override {
      paint({decoded.shape()}, decoded.data());
    }

    Bitmap decoded;
  };
  return std::make_unique<Whole>(std::move(bitmap));
}

/// The two halves of a codec that works on whole files in memory.
template <Bitmap (*kDecode)(std::string_view)>
std::unique_ptr<ImageReader> open_whole(const File& file, bool /*prefers_luma*/) {
  return reader_of(kDecode(file.read_at(0, file.size())));
}
template <std::string (*kEncode)(const Bitmap&)>
void write_whole(const File& file, const Outgoing& image) {
  file.write_at(0, kEncode(bitmap_of(image)));
}

}  // namespace fuse::io
