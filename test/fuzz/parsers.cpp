// libFuzzer's entry points for the parsers that are ours, and for the modules that do much of their own.
// FUZZ_FORMAT chooses one; scripts/fuzz runs them all. A parser may refuse its input. What it accepts must
// come back the same after being written again.
#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>

#include "io/archive_formats.h"
#include "io/array_file.h"
#include "io/csv.h"
#include "io/exif.h"
#include "io/image_formats.h"
#include "io/matrix_market.h"
#include "io/module.h"
#include "io/npy.h"
#include "io/strided_copy.h"
#include "jit/run/cache_entry.h"

/// scripts/fuzz links the modules in, and renames their entry points.
const fuse::backend::VendorCalls& fuse::io::load_module(const Module& module) {
  void* const entry = dlsym(RTLD_DEFAULT, fmt::format("calls_of_{}", module.name).c_str());
  if (entry == nullptr) fail(AF_ERR_NOT_CONFIGURED, "it is of another format");
  return *reinterpret_cast<decltype(&arrayfuse_vendor_calls)>(entry)();
}

namespace {

using namespace fuse;

void require(bool holds) {
  if (!holds) std::abort();
}

/// An array in the host's memory, in column-major order.
class Values {
 public:
  Values(af_dtype type, const Shape& shape) : type_(type), shape_(shape) {
    if (shape.elements() > 1 << 16) fail(AF_ERR_SIZE, "it would take long");
    bytes_.resize(shape.elements() * size_of(type), 7);
  }

  void put(const io::Box& box, bool row_major, const char* from) {
    if (bytes_.empty()) return;
    io::strided_copy(box.shape, size_of(type_), from, io::strides_of(box.shape, row_major), place_of(box),
                     shape_.dense_strides());
  }

  io::Outgoing outgoing(const std::string& key = "") {
    return {key, type_, shape_, [this](const io::Box& box, bool row_major) -> std::string_view {
              piece_.resize(box.shape.elements() * size_of(type_));
              io::strided_copy(box.shape, size_of(type_), place_of(box), shape_.dense_strides(),
                               piece_.data(), io::strides_of(box.shape, row_major));
              return piece_;
            }};
  }

  /// Room for all elements.
  std::string buffer() const { return bytes_; }

 private:
  char* place_of(const io::Box& box) {
    std::int64_t offset = 0;
    for (int axis = 0; axis < kMaxRank; ++axis) offset += box.first[axis] * shape_.dense_strides()[axis];
    return &bytes_[offset * size_of(type_)];
  }

  af_dtype type_;
  Shape shape_;
  std::string bytes_, piece_;
};

/// Each rewrites a file in the form that we would give it.
using Rewrite = std::function<void(const io::File& from, const io::File& to)>;
using WriteArray = void (*)(const io::File& to, const io::Outgoing& array);

void write_record(const io::File& to, const io::Outgoing& array) { io::append_record(to, array); }
void write_npy(const io::File& to, const io::Outgoing& array) { io::write_npy(to, array, true); }
void write_safetensors(const io::File& to, const io::Outgoing& array) {
  io::calls_in<io::ArchiveFormat>({"safetensors", ""}).write(to, nullptr, {&array, 1}, false);
}

/// It reads all arrays, and writes the last.
Rewrite archive_rewriter(WriteArray write) {
  return [=](const io::File& from, const io::File& to) {
    const std::unique_ptr<io::Archive> archive = io::open_archive(from, "");
    const std::vector<io::Entry> entries = archive->entries();
    if (entries.empty()) fail(AF_ERR_ARG, "there is nothing to write");
    for (const io::Entry& entry : entries) {
      Values values(entry.type, entry.shape);
      std::string bytes = values.buffer();
      if (!bytes.empty()) archive->read(entry, {entry.shape}, bytes.data());
      values.put({entry.shape}, entry.row_major, bytes.data());
      if (&entry == &entries.back()) write(to, values.outgoing("key"));
    }
  };
}

/// It reads the first few pages, and writes the first.
Rewrite image_rewriter(const char* extension) {
  return [=](const io::File& from, const io::File& to) {
    const std::unique_ptr<io::ImageReader> reader = io::open_image(from);
    for (int index = 0; const std::optional<io::Page> page = index < 4 ? reader->page(index) : std::nullopt;
         ++index) {
      Values values(page->type, page->shape());
      reader->read(index, [&](const io::Box& box, const char* samples) { values.put(box, true, samples); });
      if (index == 0) io::write_image(to, io::image_format_of(extension), values.outgoing());
    }
  };
}

void rewrite_market(const io::File& from, const io::File& to) {
  const io::MarketMatrix matrix = io::read_matrix_market(from);
  require(std::ssize(matrix.values) ==
          (matrix.is_sparse ? std::ssize(matrix.row_indices) : matrix.rows * matrix.columns));
  require(std::ranges::all_of(matrix.row_indices, [&](int row) { return row >= 0 && row < matrix.rows; }));
  require(std::ranges::all_of(matrix.column_indices,
                              [&](int column) { return column >= 0 && column < matrix.columns; }));
  io::TextWriter writer(to, "");
  io::write_matrix_market(writer, matrix, "", false);
  writer.finish();
}

void rewrite_csv(const io::File& from, const io::File& to) {
  const af::CsvOptions options;
  const io::CsvForm form = io::find_csv_form(from, options);
  const Shape shape(form.rows, std::ssize(form.columns));
  Values values(f64, shape);
  std::string bytes = values.buffer();
  io::CsvNumbers numbers(from, options, form);
  numbers.read(shape.elements(), bytes.data());
  numbers.finish();
  values.put({shape}, true, bytes.data());
  io::TextWriter writer(to, "");
  io::write_csv(writer, values.outgoing(), form.names, ',', '.');
  writer.finish();
}

void check_exif(const io::File& from, const io::File& /*to*/) {
  const int orientation = io::exif_orientation(from.read_at(0, from.size()));
  require(orientation >= 1 && orientation <= 8);
}

const backend::Recipe kRecipe{"sm_90", "compiler", "source"};

/// A fuzzer cannot guess a checksum, so the input also serves as a binary, whose entry is then damaged.
void check_cache_entry(const io::File& from, const io::File& /*to*/) {
  const std::string bytes = from.read_at(0, from.size());
  std::string entry = jit::encode_entry(kRecipe, bytes);
  require(jit::decode_entry(kRecipe, entry) == bytes);
  const std::size_t place = std::hash<std::string>()(bytes) % entry.size();
  require(!jit::decode_entry(kRecipe, entry.substr(0, place)));
  entry[place] ^= 1;
  require(!jit::decode_entry(kRecipe, entry));
  if (const std::optional<std::string> binary = jit::decode_entry(kRecipe, bytes))
    require(jit::encode_entry(kRecipe, *binary) == bytes);
}

std::string written_by(const std::function<void(const io::File&)>& write) {
  const io::File file = io::File::holding("");
  write(file);
  return file.read_at(0, file.size());
}

struct Format {
  Rewrite rewrite;
  std::string seed;
};

Format archive_format(WriteArray write) {
  return {archive_rewriter(write),
          written_by([&](const io::File& to) { write(to, Values(s16, Shape(2, 3)).outgoing("key")); })};
}

/// \param rewritten The extension of a format that loses nothing of this one.
Format image_format(const char* extension, af_dtype type, const char* rewritten) {
  return {image_rewriter(rewritten), written_by([&](const io::File& to) {
            io::write_image(to, io::image_format_of(extension), Values(type, Shape(2, 9, 3)).outgoing());
          })};
}

const Format& chosen_format() {
  static const std::map<std::string, Format> formats{
      {"array", archive_format(write_record)},
      {"npy", archive_format(write_npy)},
      {"safetensors", archive_format(write_safetensors)},
      {"market",
       {rewrite_market,
        "%%MatrixMarket matrix coordinate complex hermitian\n% array general symmetric skew-symmetric real "
        "integer pattern\n2 2 2\n1 1 1.5 0\n2 1 2D+1 -3\n"}},
      {"csv",
       {rewrite_csv,
        "\xEF\xBB\xBFRun 5;;\r\n# note\r\nt;\"a \"\"b\"\"\";'=c\r\n;;\r\n1,5;;NA\r\n-2e3;1e-400;7\r\n"}},
      {"exif", {check_exif, std::string("II*\0\10\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0", 22)}},
      {"cache", {check_cache_entry, jit::encode_entry(kRecipe, "binary")}},
      {"bmp", image_format(".bmp", u8, ".bmp")},
      {"pnm", image_format(".pnm", u8, ".pnm")},
      {"pfm", image_format(".pfm", f32, ".pfm")},
      {"tiff", image_format(".tif", u8, ".tif")},
      {"gif", image_format(".gif", u8, ".tif")},
      {"tga", image_format(".tga", u8, ".tif")},
      {"hdr", image_format(".hdr", f32, ".tif")}};
  static const Format& chosen = formats.at(setting("FUZZ_FORMAT").value_or(""));
  return chosen;
}

std::string rewritten(std::string_view bytes) {
  return written_by([&](const io::File& to) { chosen_format().rewrite(io::File::holding(bytes), to); });
}

}  // namespace

/// The last argument is the folder of the corpus.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  std::ofstream(std::string((*arguments)[*count - 1]) + "/seed", std::ios::binary) << chosen_format().seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string tidy;
  try {
    tidy = rewritten({data, size});
  } catch (const af::exception&) {
    return 0;
  }
  require(rewritten(tidy) == tidy);
  return 0;
}
