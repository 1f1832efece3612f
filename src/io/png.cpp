#include <png.h>

#include <algorithm>
#include <bit>
#include <new>
#include <span>

#include "io/codec.h"
#include "io/exif.h"

namespace fuse::io {
namespace {

[[noreturn]] void throw_error(png_structp, const char* message) {
  fail(AF_ERR_RUNTIME, "the PNG data is not valid: {}", message);
}

void ignore_warning(png_structp, const char*) {}

/// Owns libpng's state for reading or for writing.
template <auto Create, auto Destroy>
struct State {
  State() {
    if (info == nullptr) {
      Destroy(&png, &info);
      throw std::bad_alloc();
    }
    // Bitmap has the limit that counts.
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { Destroy(&png, &info); }

  png_structp png = Create(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
};

void destroy_reader(png_structpp png, png_infopp info) { png_destroy_read_struct(png, info, nullptr); }

void read_bytes(png_structp png, png_bytep destination, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.size() < count) fail(AF_ERR_RUNTIME, "the PNG data is truncated");
  rest.remove_prefix(rest.copy(reinterpret_cast<char*>(destination), count));
}

void write_bytes(png_structp png, png_bytep source, std::size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(source), count);
}

void use_host_byte_order(png_structp png) {
  if constexpr (std::endian::native == std::endian::little) png_set_swap(png);
}

/// Many programs store a grey picture of few levels with a palette.
bool has_grey_palette(png_structp png, png_infop info) {
  if (png_get_color_type(png, info) != PNG_COLOR_TYPE_PALETTE) return false;
  png_colorp entries = nullptr;
  int count = 0;
  png_get_PLTE(png, info, &entries, &count);
  return std::ranges::all_of(std::span(entries, count), [](const png_color& entry) {
    return entry.red == entry.green && entry.red == entry.blue;
  });
}

Bitmap decode(std::string_view bytes) {
  const State<png_create_read_struct, destroy_reader> reader;
  const auto& [png, info] = reader;
  png_set_read_fn(png, &bytes, read_bytes);
  // Some writers give an ancillary chunk a wrong checksum. Such a chunk is left out.
  png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_WARN_DISCARD);
  // Skips all but the pixels, their transparency and their orientation, so that gamma and colour profiles
  // change no value.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, reinterpret_cast<png_const_bytep>("eXIf"), 1);
  png_read_info(png, info);

  const int type = png_get_color_type(png, info);
  const bool grey_palette = has_grey_palette(png, info);
  const bool colour = (type & PNG_COLOR_MASK_COLOR) != 0 && !grey_palette;
  const bool alpha = (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
  Bitmap bitmap(png_get_image_height(png, info), png_get_image_width(png, info),
                (colour ? 3 : 1) + (alpha ? 1 : 0), png_get_bit_depth(png, info) > 8 ? u16 : u8);

  png_set_expand(png);
  if (grey_palette) png_set_rgb_to_gray(png, PNG_ERROR_ACTION_NONE, -1, -1);
  use_host_byte_order(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  if (std::cmp_not_equal(png_get_rowbytes(png, info), bitmap.row_bytes()))
    png_error(png, "its rows are not as long as its header says");
  for (int pass = 0; pass < passes; ++pass)
    for (std::int64_t y = 0; y < bitmap.height; ++y) png_read_row(png, bitmap.row(y), nullptr);
  png_read_end(png, info);
  png_uint_32 size = 0;
  if (png_bytep exif = nullptr; png_get_eXIf_1(png, info, &size, &exif) != 0)
    bitmap.orientation = exif_orientation({reinterpret_cast<const char*>(exif), size});
  return bitmap;
}

std::string encode(const Bitmap& bitmap) {
  std::string bytes;
  const State<png_create_write_struct, png_destroy_write_struct> writer;
  const auto& [png, info] = writer;
  png_set_write_fn(png, &bytes, write_bytes, [](png_structp) {});
  const int type =
      (bitmap.is_colour() ? PNG_COLOR_MASK_COLOR : 0) | (bitmap.has_alpha() ? PNG_COLOR_MASK_ALPHA : 0);
  png_set_IHDR(png, info, bitmap.width, bitmap.height, 8 * size_of(bitmap.type), type, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, info);
  use_host_byte_order(png);
  for (std::int64_t y = 0; y < bitmap.height; ++y) png_write_row(png, bitmap.row(y));
  png_write_end(png, info);
  return bytes;
}

}  // namespace

const Codec kPngCodec{open_whole<decode>, write_whole<encode>};

}  // namespace fuse::io
