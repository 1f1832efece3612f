// TIFF through libtiff. Pages move a band of rows at a time, so that a stack needs no second copy.
#include <algorithm>
#include <charconv>
#include <span>

#include "io/codec.h"
#include "io/module.h"
#include "io/modules/tiff_samples.h"

namespace fuse::io::tiff {
namespace {

/// The strips or tiles of the current directory. Each holds whole pixels, or one channel.
class Blocks {
 public:
  Blocks(const Handle& file, const Samples& samples, const Page& page)
      : file_(file), samples_(samples), page_(page), is_tiled_(TIFFIsTiled(file) != 0) {
    if (file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) != PLANARCONFIG_SEPARATE)
      channels = samples.stored_channels;
    height = is_tiled_ ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                       : std::min<std::int64_t>(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), page.height);
    width_ = is_tiled_ ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.width;
    std::ignore = Page(height, width_, channels, samples.stored_type);
    // A tile is decoded whole, however little of it the image takes.
    check_blank_count(height * width_ - std::min(height, page.height) * std::min(width_, page.width),
                      "pixels of a tile outside the image");
    row_bytes_ = (width_ * channels * samples.bits + 7) / 8;
  }

  /// Unpacks the blocks that start at row `top` and at `channel` to `band`, from its row `y` and its channel
  /// `place` on.
  void read_across(std::int64_t top, int channel, const Bitmap& band, std::int64_t y, int place) {
    const std::int64_t rows = std::min(height, page_.height - top);
    const int bytes = size_of(band.type);
    if (!is_tiled_ && row_bytes_ == band.row_bytes() && samples_.bits == 8 * bytes)
      return decode(top, 0, channel, rows, band.row(y));
    if (!packed_) packed_ = std::make_unique_for_overwrite<unsigned char[]>(height * row_bytes_);
    for (std::int64_t left = 0; left < page_.width; left += width_) {
      decode(top, left, channel, rows, packed_.get());
      for (std::int64_t row = 0; row < rows; ++row)
        samples_.unpack(&packed_[row * row_bytes_], std::min(width_, page_.width - left) * channels,
                        band.row(y + row) + (left * band.channels + place) * bytes, band.channels / channels);
    }
  }

  std::int64_t height = 0;
  int channels = 1;

 private:
  void decode(std::int64_t top, std::int64_t left, int channel, std::int64_t rows, unsigned char* to) const {
    const tmsize_t got =
        is_tiled_ ? TIFFReadEncodedTile(file_, TIFFComputeTile(file_, left, top, 0, channel), to,
                                        height * row_bytes_)
                  : TIFFReadEncodedStrip(file_, TIFFComputeStrip(file_, top, channel), to, rows * row_bytes_);
    file_.check(got >= rows * row_bytes_);
  }

  const Handle& file_;
  const Samples& samples_;
  const Page& page_;
  bool is_tiled_;
  std::int64_t width_ = 0, row_bytes_ = 0;
  std::unique_ptr<unsigned char[]> packed_;
};

void read_bands(Blocks& blocks, const Samples& samples, const Page& page, const Paint& paint) {
  const std::int64_t band_rows =
      std::min(page.height, blocks.height * std::max<std::int64_t>(kBandRows / blocks.height, 1));
  const int together = samples.mixes_channels() ? samples.stored_channels : blocks.channels;
  const Bitmap stored(band_rows, page.width, together, page.type);
  const Bitmap mixed(samples.mixes_channels() ? band_rows : 1, page.width, page.channels, page.type);
  const Bitmap& pixels = samples.mixes_channels() ? mixed : stored;
  for (int first = 0; first < samples.stored_channels; first += together)
    for (std::int64_t top = 0; top < page.height; top += band_rows) {
      const std::int64_t rows = std::min(band_rows, page.height - top);
      for (int place = 0; place < together; place += blocks.channels)
        for (std::int64_t y = 0; y < rows; y += blocks.height)
          blocks.read_across(top + y, first + place, stored, y, place);
      samples.convert(stored, rows, first, pixels);
      paint({pixels.shape().with(0, rows), {top, 0, first}}, pixels.data());
    }
}

void read_through_rgba(const Handle& file, const Page& page, const Paint& paint) {
  const std::int64_t count = page.height * page.width;
  const auto pixels = std::make_unique_for_overwrite<std::uint32_t[]>(count);
  // Asking for the file's own orientation keeps the rows as they are stored.
  file.check(TIFFReadRGBAImageOriented(file, page.width, page.height, pixels.get(), page.orientation, 1) !=
             0);
  const Bitmap bitmap(page);
  unsigned char* out = bitmap.row(0);
  for (const std::uint32_t pixel : std::span(pixels.get(), count))
    for (int channel = 0; channel < page.channels; ++channel)
      *out++ = static_cast<unsigned char>(pixel >> 8 * channel);
  paint({page.shape()}, bitmap.data());
}

class Reader final : public ImageReader {
 public:
  /// Not mapped, and with a long uncompressed strip cut into short ones.
  explicit Reader(const File& file) : file_(file, "rmC"), directories_{TIFFCurrentDirOffset(file_)} {
    is_first_a_preview_ = is_preview();
  }

  std::optional<Page> page(std::int64_t index) override {
    if (index > 0 && !has_all_) find_directories();
    if (index >= std::ssize(directories_)) return std::nullopt;
    go_to(index);
    return describe(Samples(file_));
  }

  void read(std::int64_t index, const Paint& paint) override {
    go_to(index);
    const Samples samples(file_);
    const Page page = describe(samples);
    Blocks blocks(file_, samples, page);
    samples.needs_rgba() ? read_through_rgba(file_, page, paint) : read_bands(blocks, samples, page, paint);
  }

 private:
  void go_to(std::int64_t index) const {
    if (TIFFCurrentDirOffset(file_) != directories_[index])
      file_.check(TIFFSetSubDirectory(file_, directories_[index]) != 0);
  }

  bool is_preview() const {
    return (file_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
  }

  /// Thumbnails, masks and the smaller levels of a pyramid are not pages.
  void find_directories() {
    go_to(0);
    const std::int64_t announced = pages_announced();
    while (TIFFLastDirectory(file_) == 0) {
      file_.check(TIFFReadDirectory(file_) != 0);
      if (is_first_a_preview_ || !is_preview()) directories_.push_back(TIFFCurrentDirOffset(file_));
    }
    if (announced > std::ssize(directories_))
      fail(AF_ERR_NOT_SUPPORTED,
           "it announces {} pages but lists {}, as ImageJ does past 4 GiB; save it as BigTIFF or OME-TIFF",
           announced, directories_.size());
    has_all_ = true;
  }

  /// In ImageJ's description, or 0.
  std::int64_t pages_announced() const {
    constexpr std::string_view kLabel = "\nimages=";
    const std::string_view text = file_.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
    const std::size_t label = text.find(kLabel);
    std::int64_t count = 0;
    if (text.starts_with("ImageJ=") && label != std::string_view::npos)
      std::from_chars(text.data() + label + kLabel.size(), text.data() + text.size(), count);
    // Some writers count each channel of a page.
    return count / std::max<int>(file_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL), 1);
  }

  Page describe(const Samples& samples) const {
    if (file_.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
      fail(AF_ERR_NOT_SUPPORTED, "it is a TIFF whose pages are volumes; save it with a page for each slice");
    Page page(file_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH), file_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
              samples.channels(), samples.type());
    page.orientation = file_.field<std::uint16_t>(TIFFTAG_ORIENTATION);
    return page;
  }

  Handle file_;
  std::vector<toff_t> directories_;
  bool is_first_a_preview_ = false, has_all_ = false;
};

void describe_page(const Handle& file, const Page& page, std::int64_t strip_rows) {
  const auto set = [&](std::uint32_t tag, std::int64_t value) {
    file.check(TIFFSetField(file, tag, static_cast<int>(value)) != 0);
  };
  const bool is_rgb = page.channels == 3 || page.channels == 4;
  const int integer = is_unsigned(page.type) ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_INT;
  set(TIFFTAG_IMAGELENGTH, page.height);
  set(TIFFTAG_IMAGEWIDTH, page.width);
  set(TIFFTAG_SAMPLESPERPIXEL, page.channels);
  set(TIFFTAG_BITSPERSAMPLE, 8 * size_of(page.type));
  set(TIFFTAG_SAMPLEFORMAT, is_floating(page.type) ? SAMPLEFORMAT_IEEEFP : integer);
  set(TIFFTAG_PHOTOMETRIC, is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  set(TIFFTAG_ROWSPERSTRIP, strip_rows);
  const std::vector<std::uint16_t> further(
      page.channels - (is_rgb ? 3 : 1), page.has_alpha() ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
  if (!further.empty())
    file.check(TIFFSetField(file, TIFFTAG_EXTRASAMPLES, static_cast<int>(further.size()), further.data()) !=
               0);
}

void write(const File& to, const Outgoing& image) {
  constexpr std::int64_t kStripBytes = 1 << 16, kBigBytes = 1LL << 31, kMostChannels = 65535;
  if (image.shape[2] > kMostChannels)
    fail(AF_ERR_SIZE, "a TIFF has at most {} channels; put them along dimension 3, as pages", kMostChannels);
  const Page page = page_of(image);
  const Handle file(to, image.bytes() > kBigBytes ? "w8" : "w");
  const std::int64_t strip_rows = std::max<std::int64_t>(kStripBytes / page.row_bytes(), 1),
                     strip_bytes = strip_rows * page.row_bytes();
  for (std::int64_t index = 0; index < image.shape[3]; ++index) {
    describe_page(file, page, strip_rows);
    std::uint32_t strip = 0;
    const auto write_strips = [&](std::int64_t, std::int64_t, std::string_view samples) {
      // libtiff changes them only to swap their bytes or to apply a predictor.
      for (std::int64_t at = 0; at < std::ssize(samples); at += strip_bytes)
        file.check(TIFFWriteEncodedStrip(file, strip++, const_cast<char*>(&samples[at]),
                                         std::min(strip_bytes, std::ssize(samples) - at)) >= 0);
    };
    for_each_band(image, index, strip_rows * std::max<std::int64_t>(kBandRows / strip_rows, 1), write_strips);
    file.check(TIFFWriteDirectory(file) != 0);
  }
}

std::unique_ptr<ImageReader> open(const File& file, bool /*prefers_luma*/) {
  return std::make_unique<Reader>(file);
}

}  // namespace
}  // namespace fuse::io::tiff

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  using namespace fuse::io;
  static const Exported<Codec> codec({fuse::io::tiff::open, fuse::io::tiff::write});
  return &codec;
}
