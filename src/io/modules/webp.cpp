// WebP through libwebp. A page is what the screen shows once that frame has been drawn.
#include <webp/demux.h>
#include <webp/encode.h>

#include <algorithm>

#include "io/codec.h"
#include "io/exif.h"
#include "io/module.h"

namespace fuse::io {
namespace {

void check(bool succeeded) {
  if (!succeeded) fail(AF_ERR_RUNTIME, "the WebP data is not valid");
}

Page page_in(const WebPData& data) {
  // Those of the RIFF header, which do not count towards the size that it states.
  constexpr std::size_t kSizeOffset = 4, kUncountedBytes = 8;
  std::uint32_t size = 0;
  std::memcpy(&size, data.bytes + kSizeOffset, sizeof size);
  if (data.size - kUncountedBytes < size) fail(AF_ERR_RUNTIME, "the WebP data is truncated");
  WebPBitstreamFeatures features{};
  check(WebPGetFeatures(data.bytes, data.size, &features) == VP8_STATUS_OK);
  return {features.height, features.width, features.has_alpha != 0 ? 4 : 3, u8};
}

class Reader final : public ImageReader {
 public:
  explicit Reader(const File& file) : bytes_(file.read_at(0, file.size())) {
    const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(WebPDemux(&data_), WebPDemuxDelete);
    check(chunks != nullptr);
    count_ = WebPDemuxGetI(chunks.get(), WEBP_FF_FRAME_COUNT);
    check(count_ > 0);
    if (WebPChunkIterator exif{}; WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) != 0) {
      page_.orientation =
          exif_orientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
      WebPDemuxReleaseChunkIterator(&exif);
    }
  }

  std::optional<Page> page(std::int64_t index) override {
    return index < count_ ? std::optional(page_) : std::nullopt;
  }

  void read(std::int64_t index, const Paint& paint) override {
    // It takes a still picture too, and by default gives RGBA.
    if (!decoder_) decoder_.reset(WebPAnimDecoderNew(&data_, nullptr));
    check(decoder_ != nullptr);
    std::uint8_t* screen = nullptr;
    for (int time = 0; drawn_ <= index; ++drawn_)
      check(WebPAnimDecoderGetNext(decoder_.get(), &screen, &time) != 0);
    const Bitmap bitmap(page_);
    for (std::int64_t pixel = 0; pixel < page_.height * page_.width; ++pixel)
      std::copy_n(screen + 4 * pixel, page_.channels, &bitmap.samples[pixel * page_.channels]);
    paint({page_.shape()}, bitmap.data());
  }

 private:
  std::string bytes_;
  WebPData data_{reinterpret_cast<const std::uint8_t*>(bytes_.data()), bytes_.size()};
  Page page_ = page_in(data_);
  std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder_{nullptr, WebPAnimDecoderDelete};
  std::int64_t count_ = 0, drawn_ = 0;
};

/// Without loss. The format has no grey, so that becomes RGB.
std::string encode(const Bitmap& bitmap) {
  if (std::max(bitmap.height, bitmap.width) > WEBP_MAX_DIMENSION)
    fail(AF_ERR_SIZE, "a WebP has sides of at most {} pixels; save it as PNG", WEBP_MAX_DIMENSION);
  WebPConfig settings{};
  WebPPicture picture{};
  if (WebPConfigInit(&settings) == 0 || WebPPictureInit(&picture) == 0)
    fail(AF_ERR_LOAD_LIB, "libwebp is of another version than ArrayFuse was built with");
  settings.lossless = 1;
  // The colours of transparent pixels are kept too.
  settings.exact = 1;
  picture.use_argb = 1;
  picture.height = bitmap.height;
  picture.width = bitmap.width;
  const std::unique_ptr<WebPPicture, decltype(&WebPPictureFree)> pixels(&picture, WebPPictureFree);
  if (WebPPictureAlloc(&picture) == 0) throw std::bad_alloc();
  const int step = bitmap.is_colour() ? 1 : 0;
  for (std::int64_t y = 0; y < bitmap.height; ++y)
    for (std::int64_t x = 0; x < bitmap.width; ++x) {
      const unsigned char* const pixel = bitmap.row(y) + x * bitmap.channels;
      const std::uint32_t alpha = bitmap.has_alpha() ? pixel[bitmap.channels - 1] : 255;
      picture.argb[y * picture.argb_stride + x] =
          alpha << 24 | pixel[0] << 16 | pixel[step] << 8 | pixel[2 * step];
    }
  WebPMemoryWriter output{};
  WebPMemoryWriterInit(&output);
  const std::unique_ptr<WebPMemoryWriter, decltype(&WebPMemoryWriterClear)> bytes(&output,
                                                                                  WebPMemoryWriterClear);
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &output;
  if (WebPEncode(&settings, &picture) == 0)
    fail(AF_ERR_RUNTIME, "libwebp reports error {}", static_cast<int>(picture.error_code));
  return {output.mem, output.mem + output.size};
}

std::unique_ptr<ImageReader> open(const File& file, bool /*prefers_luma*/) {
  return std::make_unique<Reader>(file);
}

}  // namespace
}  // namespace fuse::io

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  using namespace fuse::io;
  static const Exported<Codec> codec({fuse::io::open, write_whole<encode>});
  return &codec;
}
