// TGA and Radiance's HDR through stb_image. Its headers hold all its code, of which only those two formats
// are compiled in. So we share no settings with a program that uses it too.
#include "io/modules/stb.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_TGA
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "io/module.h"

namespace fuse::io {
namespace {

/// stb_image takes a truncated file for a whole one, so this notes when it asks for bytes that are not there.
class Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  void check(bool succeeded, const char* format) const {
    if (is_truncated_) fail(AF_ERR_RUNTIME, "the {} data is truncated", format);
    if (!succeeded) fail(AF_ERR_RUNTIME, "the {} data is not valid, or is of a rare kind", format);
  }

  static const stbi_io_callbacks kCallbacks;

 private:
  static int read(void* self, char* to, int count) {
    // It ends a header, and elsewhere counts as a short run, so that reading always comes to an end.
    constexpr char kFiller = '\n';
    Input& input = *static_cast<Input*>(self);
    if (input.buffer_ == nullptr) input.buffer_ = to;
    const auto got = static_cast<int>(input.rest_.copy(to, count));
    input.rest_.remove_prefix(got);
    if (got == count || (got > 0 && to == input.buffer_)) return got;
    input.is_truncated_ = true;
    std::fill(to + got, to + count, kFiller);
    return count;
  }

  static void skip(void* self, int count) {
    std::string_view& rest = static_cast<Input*>(self)->rest_;
    rest.remove_prefix(std::min<std::size_t>(count, rest.size()));
  }

  static int is_at_end(void* /*self*/) { return 0; }

  std::string_view rest_;
  /// Where the first read went. Only reads into that buffer ask for more than is needed.
  const char* buffer_ = nullptr;
  bool is_truncated_ = false;
};

const stbi_io_callbacks Input::kCallbacks{read, skip, is_at_end};

template <auto kLoad>
Bitmap decode(std::string_view bytes, const char* format, af_dtype type) {
  // In both formats, a run of at most this many pixels takes two bytes or more.
  constexpr std::int64_t kLongestRun = 128;
  int width = 0, height = 0, channels = 0;
  Input header(bytes), input(bytes);
  header.check(stbi_info_from_callbacks(&Input::kCallbacks, &header, &width, &height, &channels) != 0,
               format);
  const Page page(height, width, channels, type);
  if (page.height * page.width > std::ssize(bytes) / 2 * kLongestRun)
    fail(AF_ERR_RUNTIME, "the {} data is truncated", format);
  const std::unique_ptr<void, decltype(&stbi_image_free)> samples(
      kLoad(&Input::kCallbacks, &input, &width, &height, &channels, page.channels), stbi_image_free);
  input.check(samples != nullptr && height == page.height && width == page.width, format);
  Bitmap bitmap(page);
  std::memcpy(bitmap.data(), samples.get(), bitmap.height * bitmap.row_bytes());
  return bitmap;
}

Bitmap decode_tga(std::string_view bytes) {
  constexpr int kPaletteLength = 5, kDescriptor = 17, kRightToLeft = 0x10;
  if (bytes[1] != 0 && bytes[kPaletteLength] == 0 && bytes[kPaletteLength + 1] == 0)
    fail(AF_ERR_RUNTIME, "the TGA data is not valid: its palette is empty");
  Bitmap bitmap = decode<stbi_load_from_callbacks>(bytes, "TGA", u8);
  // stb_image overlooks this flag.
  for (std::int64_t y = 0; (bytes[kDescriptor] & kRightToLeft) != 0 && y < bitmap.height; ++y) {
    std::reverse(bitmap.row(y), bitmap.row(y + 1));
    for (unsigned char* pixel = bitmap.row(y); pixel < bitmap.row(y + 1); pixel += bitmap.channels)
      std::reverse(pixel, pixel + bitmap.channels);
  }
  return bitmap;
}

Bitmap decode_hdr(std::string_view bytes) { return decode<stbi_loadf_from_callbacks>(bytes, "HDR", f32); }

template <auto kWrite, typename Sample>
std::string encode(const Bitmap& bitmap, const Sample* samples) {
  if (bitmap.height * bitmap.row_bytes() > INT_MAX)
    fail(AF_ERR_SIZE, "this format takes at most 2 GiB; save it as TIFF");
  std::string bytes;
  const auto append = [](void* to, void* from, int count) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(from), count);
  };
  if (kWrite(append, &bytes, bitmap.width, bitmap.height, bitmap.channels, samples) == 0)
    throw std::bad_alloc();
  return bytes;
}

std::string encode_tga(const Bitmap& bitmap) {
  if (std::max(bitmap.height, bitmap.width) > 65535)
    fail(AF_ERR_SIZE, "a TGA has sides of at most 65535 pixels; save it as PNG");
  return encode<stbi_write_tga_to_func>(bitmap, bitmap.row(0));
}

std::string encode_hdr(const Bitmap& bitmap) {
  const std::span samples(reinterpret_cast<const float*>(bitmap.data()), bitmap.shape().elements());
  for (const float sample : samples)
    if (std::isnan(sample) || sample < 0 || sample >= 0x1p127F)
      fail(AF_ERR_ARG, "HDR holds values from 0 to 1.7e38, but one is {}; save it as EXR", sample);
  return encode<stbi_write_hdr_to_func>(bitmap, samples.data());
}

}  // namespace
}  // namespace fuse::io

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  using namespace fuse::io;
  static const Exported<StbCodecs> codecs(
      {{open_whole<decode_tga>, write_whole<encode_tga>}, {open_whole<decode_hdr>, write_whole<encode_hdr>}});
  return &codecs;
}
