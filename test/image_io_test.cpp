// The files that these tests read are written by libpng, libjpeg and libtiff themselves, or byte by byte,
// or are among the samples that test/files/README.md describes.
#include <af/files.h>
#include <png.h>
#include <sys/resource.h>
#include <tiffio.h>
#include <zlib.h>

#include <csignal>
#include <cstdio>
#include <limits>

// jpeglib.h needs FILE and size_t.
#include <jpeglib.h>

#include "support/files.h"

namespace {

namespace fs = std::filesystem;
using af::array;
using af::dim4;
using test::contents_of;
using test::fails_with;
using test::from_vector;
using test::to_doubles;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using namespace std::string_literals;

/// Height x width x channels, in an array's order.
struct Picture {
  template <typename Sample>
  Picture(const dim4& shape, const Sample& sample) : dims(shape) {
    for (int channel = 0; channel < dims[2]; ++channel)
      for (int x = 0; x < dims[1]; ++x)
        for (int y = 0; y < dims[0]; ++y) values.push_back(sample(y, x, channel));
  }

  double at(int y, int x, int channel) const { return values[y + dims[0] * (x + dims[1] * channel)]; }
  array as(af::dtype type) const { return from_vector(dims, values).as(type); }

  /// Interleaved, with 16-bit samples high byte first.
  std::vector<unsigned char> row(int y, int bits = 8) const {
    std::vector<unsigned char> bytes;
    for (int x = 0; x < dims[1]; ++x)
      for (int channel = 0; channel < dims[2]; ++channel) {
        const auto sample = static_cast<unsigned>(at(y, x, channel));
        if (bits == 16) bytes.push_back(sample >> 8);
        bytes.push_back(sample & 255);
      }
    return bytes;
  }

  dim4 dims;
  std::vector<double> values;
};

Picture speckle(int channels, int bits = 8) {
  return {dim4(11, 13, channels), [=](int y, int x, int channel) {
            return (y * 4099 + x * x * 773 + channel * 21011) % (1 << bits);
          }};
}

/// Smooth enough for JPEG to keep it within `kJpegError`.
Picture gradient(int channels) {
  return {dim4(21, 34, channels), [](int y, int x, int channel) { return 20 + 2 * y + x + 50 * channel; }};
}
constexpr double kJpegError = 4;

void expect_picture(const array& got, const Picture& expected, af::dtype type, double error = 0) {
  EXPECT_EQ(got.type(), type);
  ASSERT_EQ(got.dims(), expected.dims);
  EXPECT_THAT(to_doubles(got), Pointwise(DoubleNear(error), expected.values));
}

struct PngOptions {
  int type = PNG_COLOR_TYPE_GRAY;
  int bits = 8;
  int interlace = PNG_INTERLACE_NONE;
  std::vector<png_color> palette = {};
  std::vector<png_byte> palette_alpha = {};
  const png_color_16* transparent = nullptr;
};

std::string png_of(const Picture& picture, const PngOptions& options = {}) {
  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep data, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(data, data + count);
  };
  png_set_write_fn(png, &bytes, append, nullptr);
  png_set_IHDR(png, info, picture.dims[1], picture.dims[0], options.bits, options.type, options.interlace, 0,
               0);
  png_set_gAMA(png, info, 0.7);
  if (!options.palette.empty()) png_set_PLTE(png, info, options.palette.data(), options.palette.size());
  if (!options.palette_alpha.empty() || options.transparent != nullptr)
    png_set_tRNS(png, info, options.palette_alpha.data(), options.palette_alpha.size(), options.transparent);
  png_write_info(png, info);
  png_set_packing(png);
  for (int passes = png_set_interlace_handling(png); passes > 0; --passes)
    for (int y = 0; y < picture.dims[0]; ++y) png_write_row(png, picture.row(y, options.bits).data());
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
  return bytes;
}

std::string jpeg_of(const Picture& picture, J_COLOR_SPACE space, bool progressive = false) {
  jpeg_compress_struct info{};
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &memory, &size);
  info.image_height = picture.dims[0];
  info.image_width = picture.dims[1];
  info.input_components = picture.dims[2];
  info.in_color_space = space;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, 95, TRUE);
  if (progressive) jpeg_simple_progression(&info);
  jpeg_start_compress(&info, TRUE);
  for (int y = 0; y < picture.dims[0]; ++y) {
    std::vector<unsigned char> samples = picture.row(y);
    JSAMPROW row = samples.data();
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  const std::string bytes(memory, memory + size);
  std::free(memory);
  return bytes;
}

std::string big_endian(unsigned long value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

struct TiffOptions {
  const char* mode = "w";
  int bits = 8;
  int model = PHOTOMETRIC_MINISBLACK;
  int compression = COMPRESSION_LZW;
  bool planar = false, tiled = false;
  int format = SAMPLEFORMAT_UINT;
};

/// In tiles of 16 x 16, or in strips of 16 rows.
std::string tiff_of(const Picture& picture, const TiffOptions& options) {
  const int height = picture.dims[0], width = picture.dims[1], channels = picture.dims[2];
  TIFF* tiff = TIFFOpen("made.tif", options.mode);
  for (const auto& [tag, value] : std::initializer_list<std::pair<int, int>>{
           {TIFFTAG_IMAGELENGTH, height},
           {TIFFTAG_IMAGEWIDTH, width},
           {TIFFTAG_SAMPLESPERPIXEL, channels},
           {TIFFTAG_BITSPERSAMPLE, options.bits},
           {TIFFTAG_SAMPLEFORMAT, options.format},
           {TIFFTAG_PHOTOMETRIC, options.model},
           {TIFFTAG_COMPRESSION, options.compression},
           {TIFFTAG_PLANARCONFIG, options.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
           {options.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, 16}})
    TIFFSetField(tiff, tag, value);
  if (options.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 16);
  const int across = options.tiled ? 16 : width, together = options.planar ? 1 : channels;
  for (int channel = 0, number = 0; channel < channels; channel += together)
    for (int top = 0; top < height; top += 16)
      for (int left = 0; left < width; left += across) {
        std::string block;
        for (int i = 0; i < (options.tiled ? 16 : std::min(16, height - top)) * across * together; ++i) {
          const double value =
              picture.at(std::min(top + i / together / across, height - 1),
                         std::min(left + i / together % across, width - 1), channel + i % together);
          const auto bits = options.format == SAMPLEFORMAT_IEEEFP
                                ? std::bit_cast<unsigned>(static_cast<float>(value))
                                : static_cast<unsigned>(value);
          block.append(reinterpret_cast<const char*>(&bits), std::max(options.bits / 8, 1));
        }
        (options.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(tiff, number++, block.data(),
                                                                       std::ssize(block));
      }
  TIFFClose(tiff);
  return contents_of("made.tif");
}

using Tags = std::vector<std::pair<int, int>>;

/// A page of one row, with `bytes` as they are. The tags give the width, and may overrule those of 8-bit
/// grey.
struct RawPage {
  Tags tags;
  std::string bytes;
};

std::string raw_tiff(const std::vector<RawPage>& pages) {
  TIFF* tiff = TIFFOpen("made.tif", "w");
  for (RawPage page : pages) {
    page.tags.insert(page.tags.begin(), {{TIFFTAG_IMAGELENGTH, 1},
                                         {TIFFTAG_BITSPERSAMPLE, 8},
                                         {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK}});
    for (const auto& [tag, value] : page.tags) TIFFSetField(tiff, tag, value);
    TIFFWriteRawStrip(tiff, 0, page.bytes.data(), std::ssize(page.bytes));
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
  return contents_of("made.tif");
}

std::string bytes_of(const std::vector<int>& values) { return {values.begin(), values.end()}; }

/// `table` is the palette or the masks.
std::string bmp_of(int height, int width, int depth, int compression, const std::vector<int>& table,
                   const std::vector<int>& data) {
  const int entries = std::ssize(table), start = 54 + 4 * entries;
  std::vector<int> fields{
      0, 0, start, 40, width, height, 1 | depth << 16, compression, 0, 0, 0, depth <= 8 ? entries : 0, 0};
  fields.insert(fields.end(), table.begin(), table.end());
  return "BM" + std::string(reinterpret_cast<const char*>(fields.data()), 4 * fields.size()) + bytes_of(data);
}

class ImageFile : public test::InEmptyFolder {
 protected:
  static testing::AssertionResult is_refused(const std::string& bytes, af_err code,
                                             const std::string& cause) {
    return fails_with(code, "loadImage: cannot read 'input': " + cause,
                      [&] { af::loadImage(file_of(bytes)); });
  }

  /// The samples row by row, with each pixel's channels together.
  static std::vector<double> samples_in(const std::string& bytes) {
    return to_doubles(af::reorder(af::loadImageNative(file_of(bytes)), 2, 1, 0));
  }
};

constexpr std::array kPngTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGBA};

TEST_F(ImageFile, IsAvailable) { EXPECT_TRUE(af::isImageIOAvailable()); }

TEST_F(ImageFile, PngKeepsItsChannelsAndDepth) {
  for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7})
    for (const int bits : {8, 16})
      for (int channels = 1; channels <= 4; ++channels) {
        const Picture picture = speckle(channels, bits);
        expect_picture(
            af::loadImageNative(file_of(png_of(picture, {kPngTypes[channels - 1], bits, interlace}))),
            picture, bits == 8 ? u8 : u16);
      }
}

TEST_F(ImageFile, FewGreyLevelsStretchTo255) {
  for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7})
    for (const int bits : {1, 2, 4}) {
      const Picture levels = speckle(1, bits);
      const Picture expected(levels.dims,
                             [&](int y, int x, int) { return levels.at(y, x, 0) * 255 / ((1 << bits) - 1); });
      expect_picture(af::loadImage(file_of(png_of(levels, {.bits = bits, .interlace = interlace}))), expected,
                     f32);
    }
}

TEST_F(ImageFile, PaletteIsLookedUp) {
  for (const int bits : {1, 2, 4, 8})
    for (int channels = 1; channels <= 4; ++channels) {
      const auto entry = [](int index, int channel) -> png_byte {
        return (255 * index + 70 * channel) % 256;
      };
      const int colour = channels >= 3 ? 1 : 0;
      PngOptions options{PNG_COLOR_TYPE_PALETTE, bits, PNG_INTERLACE_ADAM7};
      for (int index = 0; index < 1 << bits; ++index) {
        options.palette.push_back({entry(index, 0), entry(index, colour), entry(index, 2 * colour)});
        if (channels % 2 == 0) options.palette_alpha.push_back(entry(index, channels - 1));
      }
      const Picture indices = speckle(1, bits);
      const Picture expected(speckle(channels).dims,
                             [&](int y, int x, int channel) { return entry(indices.at(y, x, 0), channel); });
      expect_picture(af::loadImageNative(file_of(png_of(indices, options))), expected, u8);
    }
}

TEST_F(ImageFile, TransparentColourBecomesAlpha) {
  const png_color_16 key{0, 0, 0, 0, 10};
  const Picture picture(dim4(1, 2), [](int, int x, int) { return 10 + x; });
  EXPECT_THAT(to_doubles(af::loadImageNative(file_of(png_of(picture, {.transparent = &key})))),
              ElementsAre(10, 11, 0, 255));
}

TEST_F(ImageFile, LoadsAsGreyOrColour) {
  for (const int bits : {8, 16})
    for (int channels = 1; channels <= 4; ++channels) {
      const Picture picture = speckle(channels, bits);
      const char* file = file_of(png_of(picture, {kPngTypes[channels - 1], bits}));
      const Picture colour(speckle(4 - channels % 2).dims, [&](int y, int x, int channel) {
        return picture.at(y, x, channels >= 3 ? channel : channel / 3);
      });
      const Picture grey(speckle(1).dims, [&](int y, int x, int) {
        if (channels < 3) return picture.at(y, x, 0);
        return 0.2989 * picture.at(y, x, 0) + 0.587 * picture.at(y, x, 1) + 0.114 * picture.at(y, x, 2);
      });
      expect_picture(af::loadImage(file, true), colour, f32);
      expect_picture(af::loadImage(file), grey, f32, channels < 3 ? 0 : 2e-7 * (1 << bits));
    }
}

TEST_F(ImageFile, JpegIsGreyOrColourBaselineOrProgressive) {
  for (const bool progressive : {false, true})
    for (const int channels : {1, 3}) {
      const std::string bytes =
          jpeg_of(gradient(channels), channels == 1 ? JCS_GRAYSCALE : JCS_RGB, progressive);
      expect_picture(af::loadImageNative(file_of(bytes)), gradient(channels), u8, kJpegError);
    }
}

TEST_F(ImageFile, ColourJpegLoadsAsItsOwnLuma) {
  const Picture colour(dim4(8, 8, 3), [](int, int, int channel) { return std::array{30, 180, 90}[channel]; });
  // 0.299 R + 0.587 G + 0.114 B is 124.89.
  EXPECT_THAT(to_doubles(af::loadImage(file_of(jpeg_of(colour, JCS_RGB)))), testing::Each(125));
  EXPECT_EQ(af::loadImage(file_of(jpeg_of(gradient(4), JCS_CMYK))).dims(2), 1);
}

TEST_F(ImageFile, CmykJpegBecomesRgb) {
  const Picture inks = gradient(4);
  const Picture expected(gradient(3).dims, [&](int y, int x, int channel) {
    return inks.at(y, x, channel) * inks.at(y, x, 3) / 255;
  });
  expect_picture(af::loadImageNative(file_of(jpeg_of(inks, JCS_CMYK))), expected, u8, kJpegError);
}

TEST_F(ImageFile, PaddingAroundJpegDataIsHarmless) {
  std::string bytes = jpeg_of(gradient(3), JCS_RGB) + "trailer";
  bytes.insert(bytes.find("\xFF\xDB"), 3, '\0');
  expect_picture(af::loadImageNative(file_of(bytes)), gradient(3), u8, kJpegError);
}

TEST_F(ImageFile, TiffComesInStripsOrTilesInEitherLayoutAndByteOrder) {
  int turn = 0;
  for (const int bits : {8, 16, 32})
    for (const bool planar : {false, true})
      for (const bool tiled : {false, true}) {
        const Picture picture(dim4(21, 34, 3), [&](int y, int x, int channel) {
          return (y * 4099 + x * 773 + channel * 21011) % (bits == 8 ? 256 : 65536) / (bits == 32 ? -8.0 : 1);
        });
        const char* mode = std::array{"wl", "wb", "wl8", "wb8", "w"}[turn++ % 5];
        const std::string bytes =
            tiff_of(picture, {mode, bits, PHOTOMETRIC_RGB, COMPRESSION_LZW, planar, tiled,
                              bits == 32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT});
        expect_picture(af::loadImageNative(file_of(bytes)), picture, std::array{u8, u16, f32}[bits / 16]);
      }
}

TEST_F(ImageFile, OtherTiffsBecomeGreyOrRgbOrAreNamed) {
  const auto row = [](int channels, const std::vector<double>& samples) {
    return Picture(dim4(1, std::ssize(samples) / channels, channels),
                   [&](int, int x, int channel) { return samples[x * channels + channel]; });
  };
  EXPECT_THAT(samples_in(tiff_of(row(1, {0, 40000}), {.bits = 16, .model = PHOTOMETRIC_MINISWHITE})),
              ElementsAre(65535, 25535));
  EXPECT_THAT(samples_in(tiff_of(row(1, {0x40, 0}), {.bits = 1, .compression = COMPRESSION_NONE})),
              ElementsAre(0, 255));
  EXPECT_THAT(samples_in(tiff_of(row(4, {255, 0, 55, 0}), {.model = PHOTOMETRIC_SEPARATED})),
              ElementsAre(0, 255, 200));
  EXPECT_TRUE(is_refused(tiff_of(row(1, {5}), {.bits = 32, .format = SAMPLEFORMAT_COMPLEXINT}),
                         AF_ERR_NOT_SUPPORTED, "it is a TIFF with 32 bits in sample format 5"));
  std::string damaged = tiff_of(speckle(1), {.compression = COMPRESSION_ADOBE_DEFLATE});
  damaged.replace(8, 20, 20, 'x');
  EXPECT_TRUE(is_refused(damaged, AF_ERR_RUNTIME, "libtiff reports: "));
}

TEST_F(ImageFile, TiffSamplesOfAnyWidthKeepTheirValues) {
  const auto pair_of = [](int bits, int format, const std::string& bytes) {
    return samples_in(raw_tiff(
        {{{{TIFFTAG_IMAGEWIDTH, 2}, {TIFFTAG_BITSPERSAMPLE, bits}, {TIFFTAG_SAMPLEFORMAT, format}}, bytes}}));
  };
  EXPECT_THAT(pair_of(10, SAMPLEFORMAT_UINT, "\xFF\xC0\x10"), ElementsAre(1023, 1));
  EXPECT_THAT(pair_of(12, SAMPLEFORMAT_UINT, "\xAB\xC1\x23"), ElementsAre(0xABC, 0x123));
  EXPECT_THAT(pair_of(14, SAMPLEFORMAT_INT, "\xFF\xF8\x00\x30"s), ElementsAre(-2, 3));
  EXPECT_THAT(pair_of(16, SAMPLEFORMAT_INT, "\xFE\xFF\3\1"), ElementsAre(-2, 259));
  EXPECT_THAT(pair_of(16, SAMPLEFORMAT_IEEEFP, "\0\x3E\0\xC0"s), ElementsAre(1.5, -2));
  EXPECT_THAT(pair_of(32, SAMPLEFORMAT_UINT, "\1\0\0\xFF\2\0\0\0"s), ElementsAre(0xFF000001, 2));
}

TEST_F(ImageFile, LabTiffBecomesSrgb) {
  // White, black, and sRGB's red, which is 54.3, 81 and 70 under D50.
  const Tags lab{
      {TIFFTAG_IMAGEWIDTH, 3}, {TIFFTAG_SAMPLESPERPIXEL, 3}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_CIELAB}};
  EXPECT_THAT(samples_in(raw_tiff({{lab, bytes_of({255, 0, 0, 0, 0, 0, 138, 81, 70})}})),
              ElementsAre(255, 255, 255, 0, 0, 0, 255, 0, 0));
}

TEST_F(ImageFile, TiffPagesLieAlongDimensionThreeUnlessTheyDiffer) {
  const Tags two{{TIFFTAG_IMAGEWIDTH, 2}}, one{{TIFFTAG_IMAGEWIDTH, 1}},
      thumbnail{{TIFFTAG_IMAGEWIDTH, 1}, {TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE}};
  const std::string stack = raw_tiff({{two, "\1\2"}, {thumbnail, "\7"}, {two, "\3\4"}});
  EXPECT_EQ(af::loadImageNative(file_of(stack)).dims(), dim4(1, 2, 1, 2));
  EXPECT_THAT(samples_in(stack), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(to_doubles(af::loadImage("input")), ElementsAre(1, 2));
  EXPECT_TRUE(
      fails_with(AF_ERR_RUNTIME, "truncated", [&] { samples_in(stack.substr(0, stack.size() - 20)); }));

  const char* const mixed = file_of(raw_tiff({{two, "\1\2"}, {one, "\3"}}));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "read each with loadImagePage", [&] { af::loadImageNative(mixed); }));
  EXPECT_EQ(af::countImagePages(mixed), 2);
  EXPECT_THAT(to_doubles(af::loadImagePage(mixed, 1)), ElementsAre(3));
}

TEST_F(ImageFile, AStackOfAnyTypeAndChannelsComesBackFromTiff) {
  const std::vector<float> values = test::noise(300 * 3 * 7 * 2);
  for (const af::dtype type : {s8, u32, f16, f64}) {
    const array stack = from_vector(dim4(300, 3, 7, 2), values).as(type);
    af::saveImageNative("out.tif", stack);
    const array back = af::loadImageNative("out.tif");
    EXPECT_EQ(back.type(), type);
    EXPECT_EQ(back.dims(), stack.dims());
    EXPECT_TRUE(to_doubles(back) == to_doubles(stack));
  }
  EXPECT_EQ(af::loadImage("out.tif", true).dims(), dim4(300, 3, 3));
}

TEST_F(ImageFile, OnlyLoadImageAppliesTheOrientation) {
  // Row by row, from a picture that is stored as 1 2 3 above 4 5 6.
  const std::array<std::vector<double>, 8> upright{{{1, 2, 3, 4, 5, 6},
                                                    {3, 2, 1, 6, 5, 4},
                                                    {6, 5, 4, 3, 2, 1},
                                                    {4, 5, 6, 1, 2, 3},
                                                    {1, 4, 2, 5, 3, 6},
                                                    {4, 1, 5, 2, 6, 3},
                                                    {6, 3, 5, 2, 4, 1},
                                                    {3, 6, 2, 5, 1, 4}}};
  for (int tag = 1; tag <= 8; ++tag) {
    const Tags tags{{TIFFTAG_IMAGEWIDTH, 3}, {TIFFTAG_IMAGELENGTH, 2}, {TIFFTAG_ORIENTATION, tag}};
    EXPECT_EQ(samples_in(raw_tiff({{tags, "\1\2\3\4\5\6"}})), upright[0]);
    EXPECT_EQ(to_doubles(af::loadImage("input").T()), upright[tag - 1]) << tag;
  }
  const std::string exif = "MM\0*\0\0\0\10\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s, chunk = "eXIf" + exif;
  std::string jpeg = jpeg_of(gradient(1), JCS_GRAYSCALE), png = png_of(gradient(1));
  jpeg.insert(2, big_endian(0xFFE10008 + exif.size()) + "Exif\0\0"s + exif);
  png.insert(33, big_endian(exif.size()) + chunk +
                     big_endian(crc32(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size())));
  const Picture turned(dim4(34, 21),
                       [stored = gradient(1)](int y, int x, int) { return stored.at(20 - x, y, 0); });
  for (const std::string& bytes : {jpeg, png}) {
    expect_picture(af::loadImage(file_of(bytes)), turned, f32, kJpegError);
    EXPECT_EQ(af::loadImageNative("input").dims(), dim4(21, 34));
  }
}

TEST_F(ImageFile, FramesAndPartsArePages) {
  EXPECT_THAT(samples_in(contents_of(SAMPLES "/pillow.gif")),
              ElementsAre(255, 0, 0, 0, 255, 0, 255, 0, 0, 0, 0, 255));
  EXPECT_THAT(to_doubles(af::loadImagePage(SAMPLES "/pillow.webp", 1).slices(0, 2)),
              ElementsAre(255, 0, 0, 0, 0, 255));
  EXPECT_THAT(samples_in(contents_of(SAMPLES "/openexr.exr")),
              ElementsAre(0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5));
}

TEST_F(ImageFile, TgaPfmAndHdrFollowTheirDefinitions) {
  const auto tga = [](int kind, int depth, int order, const std::string& data) {
    return bytes_of({0, 0, kind, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, depth, order}) + data;
  };
  EXPECT_THAT(samples_in(tga(3, 8, 0, "\1\2\3\4")), ElementsAre(3, 4, 1, 2));
  EXPECT_THAT(samples_in(tga(10, 24, 0x30, "\x82\1\2\3\0\4\5\6"s)),
              ElementsAre(3, 2, 1, 3, 2, 1, 6, 5, 4, 3, 2, 1));
  EXPECT_THAT(samples_in("Pf\n1 2\n-1.0\n\0\0\x80\x3F\0\0\0\x40"s), ElementsAre(2, 1));
  EXPECT_THAT(samples_in("Pf\n1 1\n1\n\x3F\xC0\0\0"s), ElementsAre(1.5));
  EXPECT_THAT(samples_in("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x82"),
              ElementsAre(2, 1, 0.5));
}

TEST_F(ImageFile, TheRarerFormatsComeBackAndNoticeATruncation) {
  const Picture few_colours(dim4(11, 13, 3),
                            [](int y, int x, int channel) { return 128 + (y * 9 + x) / 2 + channel; });
  for (const std::string name : {"out.gif", "out.webp", "out.tga", "out.pfm", "out.exr", "out.hdr"}) {
    const af::dtype type = name == "out.pfm" || name == "out.exr" || name == "out.hdr" ? f32 : u8;
    af::saveImage(name.c_str(), few_colours.as(f32));
    expect_picture(af::loadImageNative(name.c_str()), few_colours, type);
    const std::string whole = contents_of(name);
    for (std::size_t size = 18; size < whole.size(); size += 1 + (whole.size() - size) / 16)
      ASSERT_TRUE(fails_with(AF_ERR_RUNTIME, "data is truncated", [&] { samples_in(whole.substr(0, size)); }))
          << name << ' ' << size;
  }
  for (const char* name : {"out.webp", "out.tga"}) {
    af::saveImageNative(name, speckle(4).as(u8));
    expect_picture(af::loadImageNative(name), speckle(4), u8);
  }
  const Picture many_colours(dim4(21, 34, 3),
                             [](int y, int x, int channel) { return std::array{y, x, 0}[channel] * 3; });
  af::saveImageNative("out.gif", many_colours.as(u8));
  // giflib keeps five bits of each channel.
  expect_picture(af::loadImageNative("out.gif"), many_colours, u8, 7);
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "but one is -1", [] { af::saveImageNative("out.hdr", array{-1.F}); }));
}

TEST_F(ImageFile, BmpHasPalettesMasksAndRunsAndEitherRowOrder) {
  EXPECT_THAT(samples_in(bmp_of(2, 1, 24, 0, {}, {3, 2, 1, 0, 6, 5, 4, 0})), ElementsAre(4, 5, 6, 1, 2, 3));
  EXPECT_THAT(samples_in(bmp_of(-2, 1, 32, 0, {}, {3, 2, 1, 0, 6, 5, 4, 0})), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(samples_in(bmp_of(1, 2, 1, 0, {0, 0xffffff}, {0x40, 0, 0, 0})), ElementsAre(0, 255));
  EXPECT_THAT(samples_in(bmp_of(1, 2, 4, 0, {0x010203, 0x040506}, {0x10, 0, 0, 0})),
              ElementsAre(4, 5, 6, 1, 2, 3));
  EXPECT_THAT(samples_in(bmp_of(1, 1, 16, 0, {}, {0x01, 0x7c, 0, 0})), ElementsAre(255, 0, 8));
  EXPECT_THAT(samples_in(bmp_of(1, 1, 16, 3, {0xf800, 0x7e0, 0x1f}, {0xe0, 0x07, 0, 0})),
              ElementsAre(0, 255, 0));
  const std::vector greys{0x090909, 0x010101, 0x020202};
  EXPECT_THAT(samples_in(bmp_of(2, 4, 8, 1, greys, {0, 3, 1, 2, 1, 0, 1, 2, 0, 0, 0, 2, 2, 0, 2, 1, 0, 1})),
              ElementsAre(9, 9, 1, 1, 1, 2, 1, 2));
  EXPECT_THAT(samples_in(bmp_of(1, 6, 4, 2, greys, {3, 0x12, 0, 3, 0x20, 0x10, 0, 1})),
              ElementsAre(1, 2, 1, 2, 9, 1));
  EXPECT_TRUE(is_refused(bmp_of(1, 1, 8, 0, greys, {3, 0, 0, 0}), AF_ERR_RUNTIME,
                         "the BMP data is not valid: it uses colour 3"));
  EXPECT_TRUE(is_refused(bmp_of(1, 1, 8, 1, greys, {0, 0, 1, 1, 0, 1}), AF_ERR_RUNTIME,
                         "the BMP data is not valid: its runs pass"));
  EXPECT_TRUE(
      is_refused(bmp_of(1, 1, 24, 4, {}, {}), AF_ERR_NOT_SUPPORTED, "it is a BMP with compression 4"));
}

TEST_F(ImageFile, PnmIsTextOrBinaryWithAnyMaximum) {
  EXPECT_THAT(samples_in("P1\n# a comment\n3 1\n10 1"), ElementsAre(0, 255, 0));
  EXPECT_THAT(samples_in("P2\r\n2 1\r\n15\r\n0\t5\r\n"), ElementsAre(0, 85));
  EXPECT_THAT(samples_in("P3 1 1 65535 1 2 40000"), ElementsAre(1, 2, 40000));
  EXPECT_THAT(samples_in("P4 2 2\n\x80\x40"), ElementsAre(0, 255, 255, 0));
  EXPECT_THAT(samples_in("P5 1 1 65535\n\x9c\x40"), ElementsAre(40000));
  EXPECT_THAT(samples_in("P6 1 1 255\n\n #"), ElementsAre(10, 32, 35));
  EXPECT_THAT(samples_in("P5\r\n2 1\r\n255\r\nAB"), ElementsAre(65, 66));
  for (const char* bytes : {"P2 1 1 9 10", "P2 1 1 0 0", "P2 1 -1 9 1", "P1 1 1 2"})
    EXPECT_TRUE(is_refused(bytes, AF_ERR_RUNTIME, "the PNM data is not valid")) << bytes;
  EXPECT_TRUE(is_refused("P5 0 1 255\n", AF_ERR_RUNTIME, "it claims to be 1 pixels high and 0 wide"));
}

TEST_F(ImageFile, EachFormatKeepsWhatItCanHoldAndRefusesTheRest) {
  for (const std::string name : {"out.tif", "out.bmp", "out.pnm"})
    for (const af::dtype type : {u8, u16, f32})
      for (const int channels : {1, 3, 4}) {
        const Picture picture = speckle(channels, type == u8 ? 8 : 16);
        const auto save = [&] { af::saveImageNative(name.c_str(), picture.as(type)); };
        if ((name == "out.bmp" && type != u8) || (name == "out.pnm" && type == f32)) {
          EXPECT_TRUE(fails_with(AF_ERR_TYPE, "save it as TIFF", save));
        } else if (name == "out.pnm" && channels == 4) {
          EXPECT_TRUE(fails_with(AF_ERR_SIZE, "no alpha", save));
        } else {
          save();
          expect_picture(af::loadImageNative(name.c_str()), picture, type);
        }
      }
  EXPECT_TRUE(
      fails_with(AF_ERR_TYPE, "save it as TIFF", [] { af::saveImageNative("out.png", speckle(1).as(f32)); }));
}

TEST_F(ImageFile, MayStayInMemory) {
  for (const af::imageFormat format : {AF_FIF_PNG, AF_FIF_TIFF, AF_FIF_BMP, AF_FIF_PPM, AF_FIF_JPEG}) {
    void* const handle = af::saveImageMem(gradient(3).as(f32), format);
    const double error = format == AF_FIF_JPEG ? kJpegError : 0;
    expect_picture(af::loadImageMem(handle), gradient(3), f32, error);
    std::size_t size = 0;
    const void* const bytes = af::imageMemBytes(handle, &size);
    expect_picture(af::loadImageMem(bytes, size), gradient(3), f32, error);
    EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "truncated", [&] { af::loadImageMem(bytes, size / 2); }));
    EXPECT_TRUE(fails_with(AF_ERR_ARG, "loadImageMem(bytes, size)", [&] { af::loadImageMem(bytes); }));
    af::deleteImageMem(handle);
    EXPECT_TRUE(fails_with(AF_ERR_ARG, "not a live handle", [&] { af::deleteImageMem(handle); }));
  }
  EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, "format 31",
                         [] { af::saveImageMem(gradient(3).as(u8), AF_FIF_JP2); }));
}

TEST_F(ImageFile, ContentDecidesTheFormat) {
  expect_picture(af::loadImageNative(file_of(png_of(speckle(1)), "png.jpg")), speckle(1), u8);
  expect_picture(af::loadImageNative(file_of(jpeg_of(gradient(3), JCS_RGB), "jpeg.png")), gradient(3), u8,
                 kJpegError);
  EXPECT_TRUE(is_refused("8BPS", AF_ERR_NOT_SUPPORTED, "its content is none of PNG, JPEG, TIFF, BMP, PNM"));
}

TEST_F(ImageFile, UnreadableFileIsNamed) {
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "'absent.png': No such file", [] { af::loadImage("absent.png"); }));
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "'.': Is a directory", [] { af::loadImageNative("."); }));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "null pointer", [] { af::loadImage(nullptr); }));
  EXPECT_TRUE(is_refused("", AF_ERR_RUNTIME, "it is empty"));
}

TEST_F(ImageFile, EveryTruncationIsAnError) {
  for (const std::string& bytes :
       {png_of(speckle(1)), jpeg_of(gradient(3), JCS_RGB), jpeg_of(gradient(3), JCS_RGB, true),
        tiff_of(speckle(1), {}), bmp_of(1, 1, 24, 0, {}, {1, 2, 3, 0}), bmp_of(1, 2, 8, 1, {0}, {2, 0, 0, 1}),
        std::string("P5 2 1 255\nAB"), std::string("P2 2 1 9 1 2")})
    for (std::size_t size = 4; size < bytes.size(); ++size)
      ASSERT_TRUE(fails_with(AF_ERR_RUNTIME, "data is truncated",
                             [&] { af::loadImage(file_of(bytes.substr(0, size))); }))
          << size << " of " << bytes.size() << " bytes";
}

TEST_F(ImageFile, EveryChangedPngByteIsAnErrorUnlessItsChunkIsAncillary) {
  const std::string bytes = png_of(speckle(1));
  // The chunk's name, its value and its checksum.
  const std::size_t gamma = bytes.find("gAMA"), past_gamma = gamma + 12;
  for (std::size_t at = 4; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 16;
    if (at >= gamma + 4 && at < past_gamma) {
      expect_picture(af::loadImageNative(file_of(damaged)), speckle(1), u8);
    } else if (at < gamma || at >= past_gamma) {
      ASSERT_TRUE(is_refused(damaged, AF_ERR_RUNTIME, "the PNG data is")) << "byte " << at;
    }
  }
}

TEST_F(ImageFile, JpegWithAHoleIsAnError) {
  std::string bytes = jpeg_of(speckle(3), JCS_RGB);
  bytes.erase(bytes.size() - 60, 58);
  EXPECT_TRUE(is_refused(bytes, AF_ERR_RUNTIME, "libjpeg reports: Corrupt JPEG data"));
}

TEST_F(ImageFile, HeaderPastThePixelLimitIsRefused) {
  std::string png = png_of(speckle(1));
  png.replace(16, 8, big_endian(2'000'000'000) + big_endian(1'000'000'000));
  png.replace(29, 4, big_endian(crc32(0, reinterpret_cast<const Bytef*>(&png[12]), 17)));
  EXPECT_TRUE(is_refused(png, AF_ERR_SIZE, "it is 1000000000 pixels high and 2000000000 wide"));

  std::string jpeg = jpeg_of(gradient(3), JCS_RGB, true);
  jpeg.replace(jpeg.find("\xFF\xC2") + 5, 4, big_endian(16384 << 16 | 16385));
  EXPECT_TRUE(
      is_refused(jpeg, AF_ERR_SIZE, "it is 16384 pixels high and 16385 wide, and the limit is 268435456"));

  EXPECT_TRUE(is_refused("P6 4000000000 4000000000 255\n", AF_ERR_SIZE, "it is 4000000000 pixels high"));
  EXPECT_TRUE(is_refused(bmp_of(-20000, 30000, 24, 0, {}, {}), AF_ERR_SIZE, "it is 20000 pixels high"));

  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "the limit",
                         [] { af::saveImageNative("out.png", af::constant(0, 16384, 16385, u8)); }));
}

TEST_F(ImageFile, AFewBytesCannotClaimAHugeBlankImageUnlessTheLimitIsRaised) {
  const auto blank = [](int side) { return bmp_of(side, side, 8, 1, {0x070707}, {0, 1}); };
  EXPECT_TRUE(is_refused(blank(16384), AF_ERR_SIZE, "it claims at least 268427806 skipped pixels"));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "AF_MAX_BLANK_ELEMENTS", [&] { af::loadImage(file_of(blank(6000))); }));
  setenv("AF_MAX_BLANK_ELEMENTS", "40000000", 1);
  EXPECT_EQ(af::count<int>(af::loadImageNative(file_of(blank(6000))) == 7), 6000 * 6000);
  unsetenv("AF_MAX_BLANK_ELEMENTS");
}

TEST_F(ImageFile, ATinyTiffCannotClaimAHugeTile) {
  std::string tiff = tiff_of(speckle(1), {.tiled = true});
  // The entries for the tile's width and length: a tag, the type of a short, a count of 1, and 16.
  for (const int tag : {0x42, 0x43})
    tiff.replace(tiff.find(bytes_of({tag, 1, 3, 0, 1, 0, 0, 0, 16, 0})) + 8, 2, bytes_of({0, 0x40}));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "pixels of a tile outside", [&] { af::loadImage(file_of(tiff)); }));
}

TEST_F(ImageFile, ThePixelLimitCanBeRaised) {
  const std::string header = "P5 70000 70000 255\n";
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "AF_MAX_IMAGE_PIXELS", [&] { af::loadImage(file_of(header)); }));
  setenv("AF_MAX_IMAGE_PIXELS", "5000000000", 1);
  EXPECT_TRUE(is_refused(header, AF_ERR_RUNTIME, "the PNM data is truncated"));
  unsetenv("AF_MAX_IMAGE_PIXELS");
}

TEST_F(ImageFile, NativeSaveComesBackUnchanged) {
  for (const af::dtype type : {u8, u16})
    for (int channels = 1; channels <= 4; ++channels) {
      const Picture picture = speckle(channels, type == u8 ? 8 : 16);
      af::saveImageNative("out.png", picture.as(type));
      expect_picture(af::loadImageNative("out.png"), picture, type);
    }
}

TEST_F(ImageFile, SavesViewsAndPendingArrays) {
  for (const array& form : test::forms_of(speckle(3).as(u8))) {
    af::saveImage("out.png", form);
    expect_picture(af::loadImageNative("out.png"), speckle(3), u8);
  }
}

TEST_F(ImageFile, SavesThinImages) {
  for (const dim4& dims : {dim4(1, 1, 3), dim4(5, 1, 3), dim4(1, 1'000'001)}) {
    const Picture picture(dims, [](int y, int x, int channel) { return (y + 7 * x + 90 * channel) % 256; });
    af::saveImageNative("out.png", picture.as(u8));
    const array loaded = af::loadImageNative("out.png");
    EXPECT_EQ(loaded.dims(), dims);
    EXPECT_EQ(to_doubles(loaded), picture.values);
  }
}

TEST_F(ImageFile, SaveScalesByTheMaximum) {
  const auto saved = [](const std::vector<double>& values, af::dtype type = f32) {
    af::saveImage("out.png", from_vector(values).as(type));
    return to_doubles(af::loadImageNative("out.png"));
  };
  EXPECT_THAT(saved({0, 0.5, 1}), ElementsAre(0, 127, 255));
  EXPECT_THAT(saved({0, 0.5, 0.25}, f16), ElementsAre(0, 127, 63));
  EXPECT_THAT(saved({0, 1, 0}, b8), ElementsAre(0, 255, 0));
  EXPECT_THAT(saved({1.9, 100.5, 255.9}, f64), ElementsAre(1, 100, 255));
  EXPECT_THAT(saved({256, 514, 65535}, u16), ElementsAre(0, 2, 255));
  EXPECT_THAT(saved({-5, 7, 70000}, s32), ElementsAre(0, 7, 255));
  EXPECT_THAT(saved({std::numeric_limits<double>::quiet_NaN(), -1, 1}), ElementsAre(0, 0, 255));
}

TEST_F(ImageFile, ExtensionChoosesTheFormat) {
  for (const char* name : {"out.jpg", "out.JPEG"})
    for (const int channels : {1, 3}) {
      af::saveImage(name, gradient(channels).as(u8));
      EXPECT_THAT(contents_of(name), testing::StartsWith("\xFF\xD8"));
      EXPECT_THAT(contents_of(name), testing::EndsWith("\xFF\xD9"));
      expect_picture(af::loadImageNative(name), gradient(channels), u8, kJpegError);
    }
  for (const char* name : {"out.psd", "out", ""})
    EXPECT_TRUE(fails_with(AF_ERR_NOT_SUPPORTED, ".png, .jpg, .jpeg",
                           [&] { af::saveImage(name, gradient(1).as(u8)); }));
}

TEST_F(ImageFile, LargeJpegComesBackWhole) {
  const Picture blocks(dim4(400, 400), [](int y, int x, int) { return (y / 8 * 37 + x / 8 * 101) % 256; });
  af::saveImageNative("out.jpg", blocks.as(u8));
  EXPECT_GT(fs::file_size("out.jpg"), 4096);
  expect_picture(af::loadImageNative("out.jpg"), blocks, u8, 1);
}

TEST_F(ImageFile, RefusedSaveLeavesTheFileAlone) {
  const char* file = file_of("old", "out.jpg");
  const auto is_refused_save = [&](const dim4& dims, af::dtype type, af_err code, const char* text) {
    return fails_with(code, text, [&] { af::saveImageNative(file, af::range(dims, 0, type)); });
  };
  EXPECT_TRUE(is_refused_save(dim4(0), u8, AF_ERR_SIZE, "[0 1 1 1]"));
  EXPECT_TRUE(is_refused_save(dim4(2, 2, 5), u8, AF_ERR_SIZE, "[2 2 5 1]"));
  EXPECT_TRUE(is_refused_save(dim4(2, 2, 3, 2), u8, AF_ERR_SIZE, "[2 2 3 2]"));
  EXPECT_TRUE(is_refused_save(dim4(2, 2), f64, AF_ERR_TYPE, "JPEG holds only u8, not f64"));
  EXPECT_TRUE(is_refused_save(dim4(2, 2), u16, AF_ERR_TYPE, "JPEG holds only u8, not u16"));
  EXPECT_TRUE(is_refused_save(dim4(2, 2, 4), u8, AF_ERR_SIZE, "JPEG has no alpha"));
  EXPECT_TRUE(is_refused_save(dim4(1, 70000), u8, AF_ERR_RUNTIME, "65500"));
  EXPECT_TRUE(fails_with(AF_ERR_SIZE, "saveImage", [&] { af::saveImage(file, array()); }));
  EXPECT_TRUE(fails_with(AF_ERR_TYPE, "c32", [&] { af::saveImage(file, af::constant(1, 2, 2, c32)); }));
  EXPECT_EQ(contents_of(file), "old");
}

TEST_F(ImageFile, FailedWriteLeavesTheFileAlone) {
  const array pixels = speckle(3).as(u8).copy();
  af::saveImageNative("out.png", pixels);
  const char* file = file_of("old", "out.png");

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{16, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const testing::AssertionResult failed =
      fails_with(AF_ERR_RUNTIME, "'out.png': File too large", [&] { af::saveImageNative(file, pixels); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(failed);
  EXPECT_EQ(contents_of(file), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 1);
}

TEST_F(ImageFile, UnwritablePlaceIsNamed) {
  const auto save_to = [](const char* name) { return [=] { af::saveImageNative(name, speckle(1).as(u8)); }; };
  fs::create_directory("folder.png");
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "'absent/out.png': No such file", save_to("absent/out.png")));
  EXPECT_TRUE(fails_with(AF_ERR_RUNTIME, "not a regular file", save_to("folder.png")));
  EXPECT_TRUE(fails_with(AF_ERR_ARG, "null pointer", save_to(nullptr)));
}

TEST_F(ImageFile, SaveKeepsLinksAndPermissions) {
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file_of("old", "real.png"), owner_only);
  fs::create_symlink("real.png", "link.png");
  af::saveImageNative("link.png", speckle(1).as(u8));
  EXPECT_TRUE(fs::is_symlink("link.png"));
  EXPECT_EQ(fs::status("real.png").permissions(), owner_only);
  expect_picture(af::loadImageNative("real.png"), speckle(1), u8);
}

}  // namespace
