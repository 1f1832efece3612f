// Windows bitmaps. The small libraries that read them take a truncated file for a whole one.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "io/byte_reader.h"
#include "io/codec.h"

namespace fuse::io {
namespace {

enum Compression : std::uint32_t { kPlain, kRuns8, kRuns4, kMasks, kMasksWithAlpha = 6 };
constexpr std::uint32_t kFileHeader = 14, kOldHeader = 12, kInfoHeader = 40, kAlphaHeader = 56,
                        kV4Header = 108;

using Colour = std::array<unsigned char, 3>;

std::string_view part(std::string_view bytes, std::uint64_t at, std::uint64_t count) {
  if (at + count > bytes.size()) fail(AF_ERR_RUNTIME, "the BMP data is truncated");
  return bytes.substr(at, count);
}

std::uint32_t number_at(std::string_view bytes, std::uint64_t at, int size) {
  std::uint32_t number = 0;
  part(bytes, at, size).copy(reinterpret_cast<char*>(&number), size);
  return number;
}

std::int64_t stride_of(std::int64_t width, int depth) { return (width * depth + 31) / 32 * 4; }

struct Header {
  explicit Header(std::string_view bytes)
      : start(number_at(bytes, 10, 4)), size(number_at(bytes, kFileHeader, 4)) {
    const bool is_old = size == kOldHeader;
    if (!is_old && size < kInfoHeader)
      fail(AF_ERR_RUNTIME, "the BMP data is not valid: its header has {} bytes", size);
    width = static_cast<std::int32_t>(is_old ? number_at(bytes, 18, 2) : number_at(bytes, 18, 4));
    height = static_cast<std::int32_t>(is_old ? number_at(bytes, 20, 2) : number_at(bytes, 22, 4));
    depth = static_cast<int>(number_at(bytes, is_old ? 24 : 28, 2));
    compression = is_old ? kPlain : number_at(bytes, 30, 4);
    const bool has_masks = compression == kMasks || compression == kMasksWithAlpha;
    const bool is_indexed = depth == 1 || depth == 2 || depth == 4 || depth == 8,
               is_packed = depth == 16 || depth == 32;
    const bool is_known = (compression == kPlain && (is_indexed || is_packed || depth == 24)) ||
                          (has_masks && is_packed) || (compression == kRuns8 && depth == 8) ||
                          (compression == kRuns4 && depth == 4);
    if (!is_known)
      fail(AF_ERR_NOT_SUPPORTED, "it is a BMP with compression {} at {} bits per pixel; convert it to PNG",
           compression, depth);

    if (depth == 16) masks = {0x7c00, 0x3e0, 0x1f, 0};
    for (int channel = 0;
         has_masks && channel < (size >= kAlphaHeader || compression == kMasksWithAlpha ? 4 : 3); ++channel)
      masks[channel] = number_at(bytes, kFileHeader + kInfoHeader + 4 * channel, 4);
    if (!is_indexed) return;
    const std::uint32_t listed = is_old ? 0 : number_at(bytes, 46, 4), most = 1U << depth;
    palette.resize(listed == 0 ? most : std::min(listed, most));
    for (std::size_t i = 0; i < palette.size(); ++i)
      std::ranges::reverse_copy(part(bytes, std::uint64_t{kFileHeader} + size + i * (is_old ? 3 : 4), 3),
                                palette[i].begin());
  }

  int channels() const {
    if (palette.empty()) return masks[3] != 0 ? 4 : 3;
    return std::ranges::all_of(palette, [](const Colour& c) { return c[0] == c[1] && c[0] == c[2]; }) ? 1 : 3;
  }

  std::uint32_t start, size, compression;
  std::int64_t width, height;  ///< A negative height has the top row first.
  int depth;
  std::array<std::uint32_t, 4> masks{0xff0000, 0xff00, 0xff, 0};
  std::vector<Colour> palette;
};

/// Sets pixel `x` of the file's row `y` to what `value` stands for.
void put_field(const Bitmap& bitmap, const Header& header, std::int64_t y, std::int64_t x,
               std::uint32_t value) {
  unsigned char* const pixel =
      bitmap.row(header.height < 0 ? y : bitmap.height - 1 - y) + x * bitmap.channels;
  if (!header.palette.empty()) {
    if (value >= header.palette.size())
      fail(AF_ERR_RUNTIME, "the BMP data is not valid: it uses colour {} of a palette of {}", value,
           header.palette.size());
    std::copy_n(header.palette[value].begin(), bitmap.channels, pixel);
    return;
  }
  for (int channel = 0; channel < bitmap.channels; ++channel) {
    const std::uint64_t mask = header.masks[channel];
    pixel[channel] = mask == 0 ? 0 : static_cast<unsigned char>(((value & mask) * 255 + mask / 2) / mask);
  }
}

/// Value `x` of `values`, each of `depth` bits.
std::uint32_t field_at(std::string_view values, std::int64_t x, int depth) {
  if (depth >= 8) return number_at(values, x * depth / 8, depth / 8);
  return number_at(values, x * depth / 8, 1) >> (8 - depth - x * depth % 8) & ((1U << depth) - 1);
}

/// Pixels that the runs skip have the palette's first colour.
void read_runs(const Bitmap& bitmap, const Header& header, std::string_view bytes) {
  enum Escape : std::uint8_t { kEndOfRow, kEndOfImage, kJump };
  constexpr std::int64_t kLongestRun = 255;
  check_blank_count(bitmap.height * bitmap.width - std::ssize(bytes) / 2 * kLongestRun, "skipped pixels");
  for (std::int64_t x = 0; x < bitmap.width; ++x)
    std::copy_n(header.palette[0].begin(), bitmap.channels, bitmap.row(0) + x * bitmap.channels);
  for (std::int64_t row = 1; row < bitmap.height; ++row)
    std::copy_n(bitmap.row(0), bitmap.row_bytes(), bitmap.row(row));
  std::int64_t x = 0, y = 0;
  const auto emit = [&](std::uint32_t value) {
    if (y >= bitmap.height) fail(AF_ERR_RUNTIME, "the BMP data is not valid: its runs pass the last row");
    if (x < bitmap.width) put_field(bitmap, header, y, x, value);
    ++x;
  };
  for (std::uint64_t at = header.start;; at += 2) {
    const std::uint32_t repeats = number_at(bytes, at, 1), code = number_at(bytes, at + 1, 1);
    if (repeats > 0) {
      for (std::uint32_t i = 0; i < repeats; ++i)
        emit(field_at(bytes.substr(at + 1), i % (8 / header.depth), header.depth));
    } else if (code == kEndOfImage) {
      return;
    } else if (code == kEndOfRow) {
      x = 0;
      ++y;
    } else if (code == kJump) {
      at += 2;
      x += number_at(bytes, at, 1);
      y += number_at(bytes, at + 1, 1);
    } else {
      for (std::uint32_t i = 0; i < code; ++i) emit(field_at(bytes.substr(at + 2), i, header.depth));
      at += (code * header.depth + 15) / 16 * 2;
    }
  }
}

Bitmap decode(std::string_view bytes) {
  const Header header(bytes);
  Bitmap bitmap(std::abs(header.height), header.width, header.channels(), u8);
  if (header.compression == kRuns8 || header.compression == kRuns4) {
    read_runs(bitmap, header, bytes);
    return bitmap;
  }
  const std::int64_t stride = stride_of(bitmap.width, header.depth);
  const std::string_view rows = part(bytes, header.start, bitmap.height * stride);
  for (std::int64_t y = 0; y < bitmap.height; ++y)
    for (std::int64_t x = 0; x < bitmap.width; ++x)
      put_field(bitmap, header, y, x, field_at(rows.substr(y * stride), x, header.depth));
  return bitmap;
}

/// Grey has a palette, and grey with alpha becomes RGBA.
std::string encode(const Bitmap& bitmap) {
  constexpr std::uint32_t kPixelsPerMetre = 2835, kSrgb = 0x73524742;
  const std::uint32_t depth = bitmap.has_alpha() ? 32 : 8 * bitmap.channels, colours = depth == 8 ? 256 : 0;
  const std::uint32_t size = bitmap.has_alpha() ? kV4Header : kInfoHeader,
                      start = kFileHeader + size + 4 * colours;
  const auto width = static_cast<std::uint32_t>(bitmap.width),
             height = static_cast<std::uint32_t>(bitmap.height);
  const auto stride = static_cast<std::uint32_t>(stride_of(width, static_cast<int>(depth)));
  if (bitmap.height * stride_of(bitmap.width, static_cast<int>(depth)) >
      std::numeric_limits<std::int32_t>::max() - start)
    fail(AF_ERR_SIZE, "a BMP holds at most 2 GiB; save it as PNG or TIFF");
  const std::uint32_t compression = bitmap.has_alpha() ? kMasks : kPlain;
  std::string bytes = "BM";
  for (const std::uint32_t field :
       {start + height * stride, 0U, start, size, width, height, 1 | depth << 16, compression,
        height * stride, kPixelsPerMetre, kPixelsPerMetre, colours, 0U})
    append_number(bytes, field);
  if (bitmap.has_alpha())
    for (const std::uint32_t field : {0xff0000U, 0xff00U, 0xffU, 0xff000000U, kSrgb})
      append_number(bytes, field);
  for (std::uint32_t grey = 0; grey < colours; ++grey) append_number(bytes, grey * 0x010101);
  bytes.resize(start + height * stride);
  const int colour = bitmap.is_colour() ? 1 : 0;
  const std::array order{2 * colour, colour, 0, bitmap.channels - 1};
  for (std::int64_t y = 0; y < height; ++y) {
    char* out = bytes.data() + start + (height - 1 - y) * stride;
    for (std::int64_t x = 0; x < width; ++x)
      for (std::uint32_t i = 0; i < depth / 8; ++i)
        *out++ = static_cast<char>(bitmap.row(y)[x * bitmap.channels + order[i]]);
  }
  return bytes;
}

}  // namespace

const Codec kBmpCodec{open_whole<decode>, write_whole<encode>};

}  // namespace fuse::io
