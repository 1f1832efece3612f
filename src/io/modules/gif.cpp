// GIF through giflib. A page is what the screen shows once that frame has been drawn.
#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "io/codec.h"
#include "io/module.h"

namespace fuse::io {
namespace {

[[noreturn]] void refuse(int error) {
  const char* const cause = GifErrorString(error);
  fail(AF_ERR_RUNTIME, "giflib reports: {}", cause != nullptr ? cause : "an unknown error");
}

/// Goes through a file's frames once.
class Frames {
 public:
  explicit Frames(std::string_view bytes) : rest_(bytes) {
    int error = 0;
    gif_ = DGifOpen(this, read, &error);
    if (gif_ == nullptr) fail_with(error);
  }
  Frames(const Frames&) = delete;
  Frames& operator=(const Frames&) = delete;
  ~Frames() { DGifCloseFile(gif_, nullptr); }

  /// Reads up to the next frame's pixels, which must then be read or skipped.
  bool next() {
    control = {DISPOSAL_UNSPECIFIED, false, 0, NO_TRANSPARENT_COLOR};
    for (GifRecordType kind = UNDEFINED_RECORD_TYPE; kind != IMAGE_DESC_RECORD_TYPE;) {
      check(DGifGetRecordType(gif_, &kind));
      if (kind == TERMINATE_RECORD_TYPE) return false;
      if (kind == EXTENSION_RECORD_TYPE) read_extension();
    }
    // giflib would keep every frame's description.
    GifFreeSavedImages(gif_);
    gif_->ImageCount = 0;
    check(DGifGetImageDesc(gif_));
    return true;
  }

  void skip_pixels() {
    int size = 0;
    GifByteType* block = nullptr;
    for (check(DGifGetCode(gif_, &size, &block)); block != nullptr;) check(DGifGetCodeNext(gif_, &block));
  }

  /// Calls `take(y, indices)` for each row of the frame.
  void read_pixels(const auto& take) {
    if (place().Width == 0 || place().Height == 0) return skip_pixels();
    using Passes = std::vector<std::pair<int, int>>;
    std::vector<GifPixelType> indices(place().Width);
    for (const auto& [first, step] :
         place().Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}})
      for (int y = first; y < place().Height; y += step) {
        check(DGifGetLine(gif_, indices.data(), place().Width));
        take(y, indices);
      }
  }

  const GifFileType& screen() const { return *gif_; }
  const GifImageDesc& place() const { return gif_->Image; }
  std::span<const GifColorType> palette() const {
    const ColorMapObject* const map = place().ColorMap != nullptr ? place().ColorMap : gif_->SColorMap;
    if (map == nullptr) refuse(D_GIF_ERR_NO_COLOR_MAP);
    return {map->Colors, static_cast<std::size_t>(map->ColorCount)};
  }

  GraphicsControlBlock control{};

 private:
  static int read(GifFileType* gif, GifByteType* to, int count) {
    Frames& self = *static_cast<Frames*>(gif->UserData);
    const auto got = static_cast<int>(self.rest_.copy(reinterpret_cast<char*>(to), count));
    self.rest_.remove_prefix(got);
    self.is_truncated_ = self.is_truncated_ || got < count;
    return got;
  }

  void read_extension() {
    int code = 0;
    GifByteType* block = nullptr;
    check(DGifGetExtension(gif_, &code, &block));
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) DGifExtensionToGCB(block[0], block + 1, &control);
    while (block != nullptr) check(DGifGetExtensionNext(gif_, &block));
  }

  [[noreturn]] void fail_with(int error) const {
    if (is_truncated_) fail(AF_ERR_RUNTIME, "the GIF data is truncated");
    refuse(error);
  }
  void check(int status) const {
    if (status == GIF_ERROR) fail_with(gif_->Error);
  }

  std::string_view rest_;
  bool is_truncated_ = false;
  GifFileType* gif_ = nullptr;
};

/// What all pages are like, and their number.
std::pair<Page, std::int64_t> survey(std::string_view bytes) {
  // A code of 12 bits stands for at most 4096 pixels.
  constexpr std::int64_t kMostPixelsPerByte = 2731;
  Frames frames(bytes);
  std::int64_t height = frames.screen().SHeight, width = frames.screen().SWidth, count = 0;
  bool is_colour = false, has_alpha = false, has_cleared = false;
  for (; frames.next(); ++count) {
    const GifImageDesc& place = frames.place();
    if (count == 0) {
      // Some programs state a screen that is too small.
      height = std::max<std::int64_t>(height, place.Top + place.Height);
      width = std::max<std::int64_t>(width, place.Left + place.Width);
    }
    const bool has_holes = frames.control.TransparentColor != NO_TRANSPARENT_COLOR || place.Top > 0 ||
                           place.Left > 0 || place.Height < height || place.Width < width;
    has_alpha = has_alpha || (has_holes && (count == 0 || has_cleared));
    has_cleared = frames.control.DisposalMode == DISPOSE_BACKGROUND ||
                  (frames.control.DisposalMode == DISPOSE_PREVIOUS && has_cleared);
    for (const GifColorType& colour : frames.palette())
      is_colour = is_colour || colour.Red != colour.Green || colour.Red != colour.Blue;
    frames.skip_pixels();
  }
  if (count == 0) fail(AF_ERR_RUNTIME, "the GIF data has no picture");
  const Page page(height, width, (is_colour ? 3 : 1) + (has_alpha ? 1 : 0), u8);
  check_blank_count(height * width - std::ssize(bytes) * kMostPixelsPerByte, "pixels outside its frames");
  return {page, count};
}

class Reader final : public ImageReader {
 public:
  explicit Reader(const File& file) : bytes_(file.read_at(0, file.size())), form_(survey(bytes_)) {}

  std::optional<Page> page(std::int64_t index) override {
    return index < form_.second ? std::optional(form_.first) : std::nullopt;
  }

  void read(std::int64_t index, const Paint& paint) override {
    screen_.resize(form_.first.height * form_.first.row_bytes());
    for (; drawn_ <= index; ++drawn_) {
      if (drawn_ > 0) dispose();
      frames_.next();
      if (frames_.control.DisposalMode == DISPOSE_PREVIOUS) earlier_ = screen_;
      frames_.read_pixels([&](int y, const std::vector<GifPixelType>& indices) { draw_row(y, indices); });
    }
    paint({form_.first.shape()}, screen_.data());
  }

 private:
  /// The samples of the screen under that row of the frame.
  std::span<char> under(int y) {
    const Page& page = form_.first;
    const GifImageDesc& place = frames_.place();
    if (place.Top + y >= page.height || place.Left >= page.width) return {};
    return std::span(screen_).subspan(
        ((place.Top + y) * page.width + place.Left) * page.channels,
        std::min<std::int64_t>(place.Width, page.width - place.Left) * page.channels);
  }

  void draw_row(int y, const std::vector<GifPixelType>& indices) {
    const Page& page = form_.first;
    const std::span<const GifColorType> palette = frames_.palette();
    const std::span<char> samples = under(y);
    for (std::size_t x = 0; x < samples.size() / page.channels; ++x) {
      if (indices[x] == frames_.control.TransparentColor) continue;
      if (indices[x] >= palette.size())
        fail(AF_ERR_RUNTIME, "the GIF data is not valid: it uses colour {} of a palette of {}", indices[x],
             palette.size());
      const GifColorType& colour = palette[indices[x]];
      const std::array<GifByteType, 4> pixel{colour.Red, page.is_colour() ? colour.Green : GifByteType{255},
                                             colour.Blue, 255};
      std::copy_n(pixel.begin(), page.channels, &samples[x * page.channels]);
    }
  }

  /// As in browsers, the background is transparent.
  void dispose() {
    // Nothing came before the first frame, which therefore stays.
    if (frames_.control.DisposalMode == DISPOSE_PREVIOUS && drawn_ > 1) screen_ = earlier_;
    for (int y = 0; frames_.control.DisposalMode == DISPOSE_BACKGROUND && y < frames_.place().Height; ++y)
      std::ranges::fill(under(y), 0);
  }

  std::string bytes_;
  std::pair<Page, std::int64_t> form_;
  Frames frames_{bytes_};
  std::string screen_, earlier_;
  std::int64_t drawn_ = 0;
};

struct Indexed {
  std::array<GifColorType, 256> palette{};
  std::vector<GifByteType> indices;
};

/// Nothing if there are more colours than a palette holds.
std::optional<Indexed> index_exactly(const Bitmap& bitmap) {
  Indexed indexed;
  std::unordered_map<int, std::size_t> places;
  const int step = bitmap.is_colour() ? 1 : 0;
  for (const unsigned char* pixel = bitmap.row(0); pixel < bitmap.row(bitmap.height);
       pixel += bitmap.channels) {
    const GifColorType colour{pixel[0], pixel[step], pixel[2 * step]};
    const std::size_t place =
        places.try_emplace(colour.Red << 16 | colour.Green << 8 | colour.Blue, places.size()).first->second;
    if (place == indexed.palette.size()) return std::nullopt;
    indexed.palette[place] = colour;
    indexed.indices.push_back(place);
  }
  return indexed;
}

Indexed quantise(const Bitmap& bitmap) {
  const std::int64_t count = bitmap.height * bitmap.width;
  std::vector<GifByteType> planes(3 * count);
  for (std::int64_t i = 0; i < 3 * count; ++i) planes[i % 3 * count + i / 3] = bitmap.samples[i];
  Indexed indexed{{}, std::vector<GifByteType>(count)};
  int colours = indexed.palette.size();
  if (GifQuantizeBuffer(bitmap.width, bitmap.height, &colours, planes.data(), &planes[count],
                        &planes[2 * count], indexed.indices.data(), indexed.palette.data()) == GIF_ERROR)
    throw std::bad_alloc();
  return indexed;
}

std::string encode(const Bitmap& bitmap) {
  if (std::max(bitmap.height, bitmap.width) > 65535 || bitmap.height * bitmap.width > INT32_MAX)
    fail(AF_ERR_SIZE, "a GIF has sides of at most 65535 pixels, and fewer than 2^31 in all; save it as PNG");
  std::optional<Indexed> exact = index_exactly(bitmap);
  Indexed indexed = exact ? *std::move(exact) : quantise(bitmap);
  const auto append = [](GifFileType* gif, const GifByteType* from, int count) {
    static_cast<std::string*>(gif->UserData)->append(from, from + count);
    return count;
  };
  std::string bytes;
  int error = 0;
  GifFileType* const gif = EGifOpen(&bytes, append, &error);
  if (gif == nullptr) refuse(error);
  const ColorMapObject map{indexed.palette.size(), 8, false, indexed.palette.data()};
  const bool is_written =
      EGifPutScreenDesc(gif, bitmap.width, bitmap.height, 8, 0, &map) == GIF_OK &&
      EGifPutImageDesc(gif, 0, 0, bitmap.width, bitmap.height, false, nullptr) == GIF_OK &&
      EGifPutLine(gif, indexed.indices.data(), std::ssize(indexed.indices)) == GIF_OK;
  error = gif->Error;
  EGifCloseFile(gif, nullptr);
  if (!is_written) refuse(error);
  return bytes;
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
