// EXR through OpenEXR. Each part of a file is a page, of which we take the data window.
#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfPartType.h>
#include <ImfVersion.h>

#include <algorithm>
#include <span>
#include <vector>

#include "io/codec.h"
#include "io/module.h"

namespace fuse::io {
namespace {

/// OpenEXR wraps some of a stream's exceptions and swallows others, so the stream keeps the first.
class Failure {
 public:
  void on_file(const auto& work) try { work(); } catch (const af::exception& error) {
    if (!first_) first_ = error;
    throw Iex::IoExc(error.message());
  }

  void in_library(const auto& work) const {
    try {
      work();
    } catch (const Iex::BaseExc& error) {
      if (!first_) fail(AF_ERR_RUNTIME, "OpenEXR reports: {}", error.what());
    }
    if (first_) throw af::exception(*first_);
  }

 private:
  std::optional<af::exception> first_;
};

class Input final : public Imf::IStream, public Failure {
 public:
  explicit Input(const File& file) : IStream("image"), file_(file) {}

  bool read(char* to, int count) override {
    on_file([&] {
      if (std::cmp_not_equal(file_.read_into(at_, count, to), count))
        fail(AF_ERR_RUNTIME, "the EXR data is truncated");
    });
    at_ += count;
    return true;
  }
  std::uint64_t tellg() override { return at_; }
  void seekg(std::uint64_t at) override { at_ = at; }

 private:
  const File& file_;
  std::uint64_t at_ = 0;
};

class Output final : public Imf::OStream, public Failure {
 public:
  explicit Output(const File& file) : OStream("image"), file_(file) {}

  void write(const char* from, int count) override {
    on_file([&] { file_.write_at(at_, std::string_view(from, count)); });
    at_ += count;
  }
  std::uint64_t tellp() override { return at_; }
  void seekp(std::uint64_t at) override { at_ = at; }

 private:
  const File& file_;
  std::uint64_t at_ = 0;
};

using Names = std::vector<std::string>;

/// Those of a picture come first, and then any others by name.
Names channels_of(const Imf::Header& header) {
  const Imf::ChannelList& list = header.channels();
  Names names;
  for (const char* const name : {"R", "G", "B", "Y", "A"})
    if (list.findChannel(name) != nullptr) names.emplace_back(name);
  for (auto channel = list.begin(); channel != list.end(); ++channel)
    if (std::ranges::count(names, channel.name()) == 0) names.emplace_back(channel.name());
  return names;
}

Page describe(const Imf::Header& header) {
  if (header.hasType() && Imf::isDeepData(header.type()))
    fail(AF_ERR_NOT_SUPPORTED, "it is an EXR with deep pixels; flatten it");
  int channels = 0;
  bool is_integer = true;
  for (auto each = header.channels().begin(); each != header.channels().end(); ++each, ++channels) {
    if (each.channel().xSampling != 1 || each.channel().ySampling != 1)
      fail(AF_ERR_NOT_SUPPORTED, "it is an EXR with the subsampled channel {}; save it as RGB", each.name());
    is_integer = is_integer && each.channel().type == Imf::UINT;
  }
  const Imath::Box2i& window = header.dataWindow();
  if (header.hasTileDescription())
    check_pixel_count(header.tileDescription().ySize, std::max(header.tileDescription().xSize, 1U), channels);
  return {std::int64_t{window.max.y} - window.min.y + 1, std::int64_t{window.max.x} - window.min.x + 1,
          channels, is_integer ? u32 : f32};
}

Imf::PixelType pixel_type(af_dtype type) {
  if (type == u32) return Imf::UINT;
  return type == f16 ? Imf::HALF : Imf::FLOAT;
}

/// For `rows` of interleaved samples, whose first pixel is at `corner`.
Imf::FrameBuffer band_at(const Imath::V2i& corner, std::int64_t rows, const Page& page, const Names& names,
                         const char* samples) {
  const std::size_t bytes = size_of(page.type);
  Imf::FrameBuffer band;
  for (const std::string& name : names)
    band.insert(name, Imf::Slice::Make(pixel_type(page.type), std::exchange(samples, samples + bytes), corner,
                                       page.width, rows, page.channels * bytes,
                                       static_cast<std::size_t>(page.row_bytes())));
  return band;
}

class Reader final : public ImageReader {
 public:
  explicit Reader(const File& file) : input_(file) {
    input_.in_library([&] { read_headers(); });
    // OpenEXR makes a table with an entry for each block of rows, of which the file must hold a copy.
    constexpr std::int64_t kMostRowsPerByte = 32;
    std::int64_t rows = 0;
    for (const Page& page : pages_) rows += page.height;
    check_blank_count(rows - static_cast<std::int64_t>(file.size()) * kMostRowsPerByte, "rows without data");
  }

  std::optional<Page> page(std::int64_t index) override {
    return index < std::ssize(pages_) ? std::optional(pages_[index]) : std::nullopt;
  }

  void read(std::int64_t index, const Paint& paint) override {
    const Page& page = pages_[index];
    const Bitmap band(std::min(kBandRows, page.height), page.width, page.channels, page.type);
    input_.in_library([&] {
      if (!parts_) {
        input_.seekg(0);
        parts_ = std::make_unique<Imf::MultiPartInputFile>(input_, 0, false);
      }
      Imf::InputPart part(*parts_, static_cast<int>(index));
      const Names names = channels_of(part.header());
      for (std::int64_t top = 0; top < page.height; top += band.height) {
        const auto rows = static_cast<int>(std::min(band.height, page.height - top));
        const Imath::V2i corner = part.header().dataWindow().min + Imath::V2i(0, static_cast<int>(top));
        part.setFrameBuffer(band_at(corner, rows, page, names, band.data()));
        part.readPixels(corner.y, corner.y + rows - 1);
        paint({page.shape().with(0, rows), {top}}, band.data());
      }
    });
  }

 private:
  /// By themselves, so that the limits are checked before OpenEXR takes memory.
  void read_headers() {
    int version = 0;
    input_.seekg(sizeof Imf::MAGIC);
    input_.read(reinterpret_cast<char*>(&version), sizeof version);
    do {
      Imf::Header header;
      header.readFrom(input_, version);
      if (!pages_.empty() && header.readsNothing()) break;
      pages_.push_back(describe(header));
    } while (Imf::isMultiPart(version));
  }

  Input input_;
  std::vector<Page> pages_;
  std::unique_ptr<Imf::MultiPartInputFile> parts_;
};

void write(const File& file, const Outgoing& image) {
  const Page page = page_of(image);
  Names names = page.is_colour() ? Names{"R", "G", "B"} : Names{"Y"};
  if (page.has_alpha()) names.emplace_back("A");
  Output output(file);
  output.in_library([&] {
    Imf::Header header(static_cast<int>(page.width), static_cast<int>(page.height));
    for (const std::string& name : names) header.channels().insert(name, Imf::Channel(pixel_type(page.type)));
    Imf::OutputFile writer(output, header, 0);
    for_each_band(
        image, 0, kBandRows, [&](std::int64_t top, std::int64_t rows, std::span<const char> samples) {
          writer.setFrameBuffer(band_at({0, static_cast<int>(top)}, rows, page, names, samples.data()));
          writer.writePixels(static_cast<int>(rows));
        });
  });
}

std::unique_ptr<ImageReader> open(const File& file, bool /*prefers_luma*/) {
  return std::make_unique<Reader>(file);
}

}  // namespace
}  // namespace fuse::io

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  using namespace fuse::io;
  static const Exported<Codec> codec({fuse::io::open, fuse::io::write});
  return &codec;
}
