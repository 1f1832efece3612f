#include "io/image_formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "io/module.h"
#include "io/modules/stb.h"

namespace fuse::io {

struct ImageFormat {
  const char* name;
  std::vector<af_image_format> ids;
  std::vector<std::string_view> extensions;
  /// Whether a file with those first bytes is of this format.
  bool (*is_start)(std::string_view bytes);
  const Codec& (*codec)();

  std::vector<af_dtype> types{u8};  ///< That it can be written from.
  bool holds_alpha = true;
  bool holds_stacks = false;  ///< And more than four channels.
};

namespace {

constexpr std::size_t kImageStartBytes = 18;
constexpr Module kStb{"stb", "libstb-dev"};

const Codec& linked(const Codec* codec, const char* format, const char* package) {
  if (codec == nullptr)
    fail(AF_ERR_NOT_CONFIGURED, "this build of ArrayFuse has no {} support; install {} and build it again",
         format, package);
  return *codec;
}

bool starts_with_any(std::string_view bytes, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return bytes.starts_with(start); });
}

/// It has no signature, so the kind of palette, the kind of image and the depth must all make sense.
bool is_tga(std::string_view bytes) {
  const auto is_among = [](char field, std::string_view values) { return values.find(field) != values.npos; };
  return bytes.size() == kImageStartBytes && is_among(bytes[1], {"\0\1", 2}) &&
         is_among(bytes[2], "\1\2\3\x09\x0A\x0B") && is_among(bytes[16], "\x08\x0F\x10\x18\x20");
}

struct ImageFormats {
  using Bytes = std::string_view;

  const std::vector<ImageFormat> all{
      {.name = "PNG",
       .ids = {AF_FIF_PNG},
       .extensions = {".png"},
       .is_start = [](Bytes bytes) { return bytes.starts_with("\x89PNG"); },
       .codec = []() -> auto& { return linked(&kPngCodec, "PNG", "libpng-dev"); },
       .types = {u8, u16}},
      {.name = "JPEG",
       .ids = {AF_FIF_JPEG},
       .extensions = {".jpg", ".jpeg"},
       .is_start = [](Bytes bytes) { return bytes.starts_with("\xFF\xD8"); },
       .codec = []() -> auto& { return linked(&kJpegCodec, "JPEG", "libjpeg-dev"); },
       .holds_alpha = false},
      {.name = "TIFF",
       .ids = {AF_FIF_TIFF},
       .extensions = {".tif", ".tiff"},
       .is_start =
           [](Bytes bytes) { return starts_with_any(bytes, {"II*", "II+", {"MM\0*", 4}, {"MM\0+", 4}}); },
       .codec = []() -> auto& { return calls_in<Codec>({"tiff", "libtiff-dev"}); },
       .types = {u8, s8, u16, s16, u32, s32, u64, s64, f16, f32, f64},
       .holds_stacks = true},
      {.name = "BMP",
       .ids = {AF_FIF_BMP},
       .extensions = {".bmp"},
       .is_start = [](Bytes bytes) { return bytes.starts_with("BM"); },
       .codec = []() -> auto& { return kBmpCodec; }},
      {.name = "PNM",
       .ids = {AF_FIF_PPM, AF_FIF_PPMRAW},
       .extensions = {".pgm", ".ppm", ".pnm"},
       .is_start = [](Bytes bytes) { return starts_with_any(bytes, {"P1", "P2", "P3", "P4", "P5", "P6"}); },
       .codec = []() -> auto& { return kPnmCodec; },
       .types = {u8, u16},
       .holds_alpha = false},
      {.name = "GIF",
       .ids = {},
       .extensions = {".gif"},
       .is_start = [](Bytes bytes) { return bytes.starts_with("GIF8"); },
       .codec = []() -> auto& { return calls_in<Codec>({"gif", "libgif-dev"}); },
       .holds_alpha = false},
      {.name = "WebP",
       .ids = {},
       .extensions = {".webp"},
       .is_start = [](Bytes bytes) { return bytes.starts_with("RIFF") && bytes.find("WEBP") == 8; },
       .codec = []() -> auto& { return calls_in<Codec>({"webp", "libwebp-dev"}); }},
      {.name = "TGA",
       .ids = {},
       .extensions = {".tga"},
       .is_start = is_tga,
       .codec = []() -> auto& { return calls_in<StbCodecs>(kStb).tga; }},
      {.name = "PFM",
       .ids = {},
       .extensions = {".pfm"},
       .is_start = [](Bytes bytes) { return starts_with_any(bytes, {"PF", "Pf"}); },
       .codec = []() -> auto& { return kPfmCodec; },
       .types = {f32},
       .holds_alpha = false},
      {.name = "EXR",
       .ids = {AF_FIF_EXR},
       .extensions = {".exr"},
       .is_start = [](Bytes bytes) { return bytes.starts_with("v/1\1"); },
       .codec = []() -> auto& { return calls_in<Codec>({"exr", "libopenexr-dev"}); },
       .types = {f16, f32, u32}},
      {.name = "HDR",
       .ids = {AF_FIF_HDR},
       .extensions = {".hdr"},
       .is_start = [](Bytes bytes) { return starts_with_any(bytes, {"#?RADIANCE", "#?RGBE"}); },
       .codec = []() -> auto& { return calls_in<StbCodecs>(kStb).hdr; },
       .types = {f32},
       .holds_alpha = false}};
};

const std::vector<ImageFormat>& image_formats() { return immortal<ImageFormats>().all; }

void check_holds(const ImageFormat& format, const Outgoing& image) {
  if (std::ranges::count(format.types, image.type) == 0) {
    std::vector<std::string_view> names;
    names.reserve(format.types.size());
    for (const af_dtype type : format.types) names.push_back(kDtypes[type].name);
    fail(AF_ERR_TYPE, "{} holds only {}, not {}; {}convert it with as(), or use saveImage", format.name,
         fmt::join(names, ", "), image.type, format.holds_stacks ? "" : "save it as TIFF, ");
  }
  if (!format.holds_stacks && (image.shape[2] > 4 || image.shape[3] > 1))
    fail(AF_ERR_SIZE, "{} takes one page of up to 4 channels, but the shape is {}; save it as TIFF",
         format.name, image.shape);
  if (const Page page = page_of(image); page.has_alpha() && !format.holds_alpha)
    fail(AF_ERR_SIZE, "{} has no alpha channel; save it as {}, or leave out the last of the {} channels",
         format.name, holds_bytes(format) ? "PNG" : "EXR", page.channels);
}

}  // namespace

const ImageFormat& image_format_of(const char* path) {
  std::vector<std::string_view> known;
  for (const ImageFormat& format : image_formats())
    for (const std::string_view extension : format.extensions) {
      if (has_extension(path, extension)) return format;
      known.push_back(extension);
    }
  fail(AF_ERR_NOT_SUPPORTED, "the extension chooses the format, and must be one of {}",
       fmt::join(known, ", "));
}

const ImageFormat& image_format_of(af_image_format id) {
  std::vector<std::string_view> known;
  for (const ImageFormat& format : image_formats()) {
    if (std::ranges::count(format.ids, id) > 0) return format;
    if (!format.ids.empty()) known.emplace_back(format.name);
  }
  fail(AF_ERR_NOT_SUPPORTED, "format {} is none of {}", static_cast<int>(id), fmt::join(known, ", "));
}

bool holds_bytes(const ImageFormat& format) { return format.types.front() == u8; }

std::unique_ptr<ImageReader> open_image(const File& file, bool prefers_luma) {
  const std::string start = file.read_at(0, kImageStartBytes);
  if (start.empty()) fail(AF_ERR_RUNTIME, "it is empty");
  std::vector<std::string_view> known;
  for (const ImageFormat& format : image_formats()) {
    if (format.is_start(start)) return format.codec().open(file, prefers_luma);
    known.emplace_back(format.name);
  }
  fail(AF_ERR_NOT_SUPPORTED, "its content is none of {}; convert it to one of these", fmt::join(known, ", "));
}

void write_image(const File& file, const ImageFormat& format, const Outgoing& image) {
  check_holds(format, image);
  format.codec().write(file, image);
}

void save_bitmap(const char* path, const Bitmap& bitmap) {
  const ImageFormat& format = image_format_of(path);
  // Codecs fetch only whole rows, in row-major order.
  const auto rows = [&](const Box& box, bool /*row_major*/) {
    return std::string_view(bitmap.data() + box.first[0] * bitmap.row_bytes(),
                            box.shape[0] * bitmap.row_bytes());
  };
  replace_file(path,
               [&](const File& file) { write_image(file, format, {"", bitmap.type, bitmap.shape(), rows}); });
}

}  // namespace fuse::io
