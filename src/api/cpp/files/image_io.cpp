// Image files. A codec deals in interleaved rows, which are an image's row-major order.
#include <af/files.h>

#include <map>
#include <mutex>

#include "api/cpp/files/transfer.h"
#include "api/cpp/files/with_file.h"
#include "api/cpp/images/image.h"
#include "graph/recorder.h"
#include "io/image_formats.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

std::int64_t count_pages(io::ImageReader& reader) {
  std::int64_t count = 0;
  while (reader.page(count)) ++count;
  return count;
}

io::Page page_at(io::ImageReader& reader, std::int64_t index) {
  const std::optional<io::Page> page = index >= 0 ? reader.page(index) : std::nullopt;
  if (!page) fail(AF_ERR_ARG, "there is no page {}; it has {}, numbered from 0", index, count_pages(reader));
  return *page;
}

/// `count` pages from `first` on, which are all like `page`, along dimension 3.
array read_pages(io::ImageReader& reader, const io::Page& page, std::int64_t first, std::int64_t count) {
  const NodePtr pages = array_to_fill(page.type, page.shape().with(3, count));
  for (std::int64_t index = 0; index < count; ++index)
    reader.read(first + index, [&](io::Box box, const char* samples) {
      box.first[3] = index;
      fill_box(pages, box, true, samples);
    });
  return wrap(pages);
}

array read_stack(const io::File& file) {
  const std::unique_ptr<io::ImageReader> reader = io::open_image(file);
  const io::Page first = page_at(*reader, 0);
  std::int64_t count = 1;
  for (; const std::optional<io::Page> page = reader->page(count); ++count) {
    if (page->shape() != first.shape() || page->type != first.type)
      fail(AF_ERR_SIZE, "page {} is {} {}, but page 0 is {} {}; read each with loadImagePage", count,
           page->type, page->shape(), first.type, first.shape());
    io::check_expansion(count * first.shape().elements(), size_of(first.type), file.size());
  }
  return read_pages(*reader, first, 0, count);
}

/// The first page as f32, turned as its orientation tag says.
array read_upright(const io::File& file, bool prefers_luma) {
  const std::unique_ptr<io::ImageReader> reader = io::open_image(file, prefers_luma);
  const io::Page page = page_at(*reader, 0);
  array pixels = read_pages(*reader, page, 0, 1).as(f32);
  // 5 to 8 are 1 to 4 of the transposed picture.
  const int turn = (page.orientation - 1) % 4;
  if (page.orientation > 4) pixels = reorder(pixels, 1, 0, 2);
  if (turn == 1 || turn == 2) pixels = flip(pixels, 1);
  if (turn == 2 || turn == 3) pixels = flip(pixels, 0);
  return pixels;
}

template <typename Work>
auto on_image(const char* function, const char* path, Work work) {
  return with_file(function, "read", path, [&] { return work(io::File::to_read(path)); });
}

void write_pixels(const io::File& file, const io::ImageFormat& format, const array& pixels) {
  Staging staging;
  io::write_image(file, format, outgoing("", node_of(pixels), staging));
}

/// Stands for the file's name in messages.
constexpr const char* kInMemory = "(memory)";

/// The files that `saveImageMem` has made. Knowing them tells a handle from a pointer to a file's own bytes,
/// or from ArrayFire's FreeImage streams.
struct MemoryFiles {
  std::mutex mutex;
  std::map<const void*, std::shared_ptr<std::string>> by_handle;
};

std::shared_ptr<std::string> memory_file(const char* function, const void* handle) {
  auto& [mutex, files] = immortal<MemoryFiles>();
  const std::scoped_lock lock(mutex);
  const auto found = files.find(handle);
  if (found == files.end())
    fail(AF_ERR_ARG,
         "{}: {} is not a live handle from saveImageMem; to read a file's bytes, call loadImageMem(bytes, "
         "size)",
         function, handle);
  return found->second;
}

void check_one_image(const char* function, const array& in) {
  if (in.isempty() || in.dims(2) > 4 || in.numdims() > 3)
    fail(AF_ERR_SIZE, "{}: needs one image of height x width x 1 to 4 channels, but the shape is {}",
         function, node_of(in)->shape);
}

array to_grey(const array& pixels) {
  return pixels.dims(2) < 3 ? pixels.slice(0) : rgb2gray(pixels.slices(0, 2), 0.2989F, 0.587F, 0.114F);
}

array to_colour(const array& pixels) {
  if (pixels.dims(2) == 1) return tile(pixels, 1, 1, 3);
  if (pixels.dims(2) == 2) return select(range(dim4(1, 1, 4), 2) < 3, pixels.slice(0), pixels.slice(1));
  return pixels.dims(2) > 4 ? pixels.slices(0, 2) : pixels;
}

/// Guesses from the maximum whether white is 1, 255 or 65535.
array to_bytes(const array& in) {
  array levels = in.isdouble() ? in : in.as(f32);
  const auto brightest = max<double>(wrap(graph::unfollowed(node_of(levels))));
  if (brightest <= 1) levels *= 255;
  if (brightest >= 256 && brightest < 65536) levels /= 257;
  return clamp(levels, 0, 255).as(u8);
}

array to_levels(const array& in, const io::ImageFormat& format) {
  return io::holds_bytes(format) ? to_bytes(in) : in.as(f32);
}

}  // namespace

array loadImage(const char* filename, bool is_color) {
  const array pixels =
      on_image("loadImage", filename, [&](const io::File& file) { return read_upright(file, !is_color); });
  return (is_color ? to_colour(pixels) : to_grey(pixels)).copy();
}

array loadImageNative(const char* filename) { return on_image("loadImageNative", filename, read_stack); }

template <>
dim_t arrayfuse::countImagePages(const char* path) {
  return on_image("countImagePages", path,
                  [](const io::File& file) { return count_pages(*io::open_image(file)); });
}

template <>
array arrayfuse::loadImagePage(const char* path, dim_t page) {
  return on_image("loadImagePage", path, [&](const io::File& file) {
    const std::unique_ptr<io::ImageReader> reader = io::open_image(file);
    return read_pages(*reader, page_at(*reader, page), page, 1);
  });
}

void saveImage(const char* filename, const array& in) {
  check_one_image("saveImage", in);
  check_keeps_imaginary("saveImage", in.type(), u8);
  with_file("saveImage", "write", filename, [&] {
    const io::ImageFormat& format = io::image_format_of(filename);
    io::replace_file(filename,
                     [&](const io::File& file) { write_pixels(file, format, to_levels(in, format)); });
  });
}

void saveImageNative(const char* filename, const array& in) {
  if (const Shape shape = node_of(in)->shape; in.isempty() || shape.rank() > kDim4Rank)
    fail(AF_ERR_SIZE, "saveImageNative: needs height x width x channels x pages, but the shape is {}", shape);
  with_file("saveImageNative", "write", filename, [&] {
    const io::ImageFormat& format = io::image_format_of(filename);
    io::replace_file(filename, [&](const io::File& file) { write_pixels(file, format, in); });
  });
}

void* saveImageMem(const array& in, imageFormat format) {
  check_one_image("saveImageMem", in);
  check_keeps_imaginary("saveImageMem", in.type(), u8);
  const auto file = std::make_shared<std::string>(with_file("saveImageMem", "write", kInMemory, [&] {
    const io::ImageFormat& chosen = io::image_format_of(format);
    const io::File memory = io::File::holding("");
    write_pixels(memory, chosen, to_levels(in, chosen));
    return memory.read_at(0, memory.size());
  }));
  auto& [mutex, files] = immortal<MemoryFiles>();
  const std::scoped_lock lock(mutex);
  files.emplace(file.get(), file);
  return file.get();
}

array loadImageMem(const void* handle) {
  const auto file = memory_file("loadImageMem", handle);
  return loadImageMem(file->data(), file->size());
}

array loadImageMem(const void* bytes, size_t size) {
  check_pointer("loadImageMem", "the data", bytes);
  return with_file("loadImageMem", "read", kInMemory, [&] {
    return read_upright(io::File::holding({static_cast<const char*>(bytes), size}), false).copy();
  });
}

template <>
const void* arrayfuse::imageMemBytes(const void* handle, size_t* size) {
  check_pointer("imageMemBytes", "the place for the size", size);
  const auto file = memory_file("imageMemBytes", handle);
  *size = file->size();
  return file->data();
}

void deleteImageMem(void* handle) {
  const auto file = memory_file("deleteImageMem", handle);
  auto& [mutex, files] = immortal<MemoryFiles>();
  const std::scoped_lock lock(mutex);
  files.erase(file.get());
}

bool isImageIOAvailable() { return true; }

}  // namespace af
