#include "io/npy.h"

#include <algorithm>
#include <charconv>

#include "io/byte_reader.h"

namespace fuse::io {
namespace {

constexpr std::size_t kDataAlignment = 64;

/// Such as "f4", without the byte order. NumPy lacks bf16, which JAX saves as two raw bytes.
std::string type_code(af_dtype type) {
  if (type == bf16) return "V2";
  return fmt::format("{}{}", type == b8 ? 'b' : "iufc"[kDtypes[type].kind], size_of(type));
}

std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// What follows `key` in the header, which is a Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t found = header.find(key);
  if (found == std::string_view::npos) fail(AF_ERR_ARG, "its header has no '{}'", key);
  return without_leading(header.substr(found + key.size()), "'\": ");
}

af_dtype parse_type(std::string_view description) {
  description = description.substr(0, description.find_first_of("'\""));
  for (std::size_t type = 0; type < kDtypes.size(); ++type)
    if (without_leading(description, "<>|=") == type_code(static_cast<af_dtype>(type)))
      return static_cast<af_dtype>(type);
  fail(AF_ERR_TYPE,
       "its dtype is {}, but only booleans, integers, floats of up to 64 bits and their complex forms can be "
       "loaded",
       description.starts_with('[') ? "structured" : description);
}

Shape parse_shape(std::string_view tuple) {
  if (!tuple.starts_with('(')) fail(AF_ERR_ARG, "its shape is not a tuple");
  std::vector<std::int64_t> extents;
  tuple.remove_prefix(1);
  // Python 2 wrote an L after each long integer.
  while (!(tuple = without_leading(tuple, " ,L")).starts_with(')')) {
    const auto [end, error] =
        std::from_chars(tuple.data(), tuple.data() + tuple.size(), extents.emplace_back());
    if (error != std::errc()) fail(AF_ERR_ARG, "its shape is not a tuple of whole numbers");
    tuple.remove_prefix(end - tuple.data());
  }
  return listed_shape(extents);
}

class NpyArchive final : public Archive {
 public:
  explicit NpyArchive(const File& file)
      : file_(file),
        entry_(read_npy_header(
            [&](std::uint64_t offset, std::uint64_t count, char* to) { file.read_into(offset, count, to); },
            file.size())) {}

  std::vector<Entry> entries() override { return {entry_}; }
  std::optional<Entry> find(const std::string& key) override {
    return key.empty() ? std::optional(entry_) : std::nullopt;
  }
  void read(const Entry& entry, const Box& box, char* to) override { read_box(entry, box, file_, to); }

 private:
  const File& file_;
  Entry entry_;
};

}  // namespace

Entry read_npy_header(const ReadBytes& read, std::uint64_t size) {
  constexpr std::uint32_t kLongestHeader = 1 << 20;
  std::uint64_t offset = 0;
  const auto take = [&](std::uint64_t count, const char* what) {
    check_room(count, size - offset, what);
    std::string bytes(count, '\0');
    read(std::exchange(offset, offset + count), count, bytes.data());
    return bytes;
  };
  if (const std::string magic = take(std::min(kNpyMagic.size(), size), "the start"); magic != kNpyMagic)
    fail(AF_ERR_ARG, "it is not a .npy file{}",
         magic.starts_with("PK") ? " but a zip archive, such as .npz, which readArray reads" : "");
  const int version = take(2, "the version").front();
  if (version < 1 || version > 3)
    fail(AF_ERR_ARG, "its format version is {}, and only 1 to 3 are known", version);
  std::uint32_t length = 0;
  take(version == 1 ? 2 : 4, "the header's length").copy(reinterpret_cast<char*>(&length), sizeof length);
  if (length > kLongestHeader) fail(AF_ERR_ARG, "it claims a header of {} bytes, past 1 MiB", length);
  const std::string header = take(length, "the header");
  const std::string_view description = value_of(header, "descr"), order = value_of(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False"))
    fail(AF_ERR_ARG, "its fortran_order is neither True nor False");

  Entry entry{.key = {},
              .type = parse_type(description),
              .shape = parse_shape(value_of(header, "shape")),
              .row_major = order.starts_with("False"),
              .is_swapped = description.starts_with('>'),
              .offset = offset};
  check_room(claimed_bytes(entry.type, entry.shape), size - offset, "the data");
  return entry;
}

std::string npy_header(const Outgoing& array, bool row_major) {
  std::string extents;
  for (int axis = 0; axis < array.shape.public_rank(); ++axis)
    extents += fmt::format("{}{},", axis > 0 ? " " : "", array.shape[axis]);
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}), }}",
                                   size_of(array.type) == 1 ? '|' : '<', type_code(array.type),
                                   row_major ? "False" : "True", extents);
  std::string bytes = std::string(kNpyMagic) + '\1' + '\0';
  const std::size_t unpadded = bytes.size() + sizeof(std::uint16_t) + header.size() + 1;
  header.append((kDataAlignment - unpadded % kDataAlignment) % kDataAlignment, ' ').push_back('\n');
  append_number(bytes, static_cast<std::uint16_t>(header.size()));
  return bytes.append(header);
}

std::unique_ptr<Archive> open_npy(const File& file) { return std::make_unique<NpyArchive>(file); }

void write_npy(const File& file, const Outgoing& array, bool row_major) {
  const std::string header = npy_header(array, row_major);
  file.write_at(0, header);
  write_elements(with_plain_booleans(array), row_major, file, header.size());
}

}  // namespace fuse::io
