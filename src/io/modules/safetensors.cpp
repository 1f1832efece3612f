// safetensors: the length of a JSON header, the header, and then each tensor's bytes in row-major order.
#include <jansson.h>

#include <algorithm>
#include <numeric>

#include "io/archive.h"
#include "io/byte_reader.h"
#include "io/module.h"

namespace fuse::io {
namespace {

/// The format's own limit.
constexpr std::uint64_t kLongestHeader = 100'000'000;
constexpr std::uint64_t kLengthBytes = 8;
constexpr std::string_view kMetadata = "__metadata__";
/// In the order of `af_dtype`. The format lacks c64.
constexpr std::array<std::string_view, kDtypes.size()> kTypeNames{
    "F32", "C64", "F64", "", "BOOL", "I32", "U32", "U8", "I64", "U64", "I16", "U16", "F16", "I8", "BF16"};

using Json = std::unique_ptr<json_t, decltype([](json_t* value) { json_decref(value); })>;

struct Tensor {
  std::string key, type_name;
  std::vector<std::int64_t> extents;
  std::uint64_t begin = 0, end = 0;  ///< Counted from the end of the header.

  /// Nothing for one that we lack.
  std::optional<af_dtype> type() const {
    const auto* const found = std::ranges::find(kTypeNames, type_name);
    if (found == kTypeNames.end() || type_name.empty()) return std::nullopt;
    return static_cast<af_dtype>(found - kTypeNames.begin());
  }
};

Tensor parse_tensor(const char* key, json_t* fields) {
  const char* type = nullptr;
  json_t* shape = nullptr;
  json_int_t begin = 0, end = 0;
  if (json_unpack(fields, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets", &begin,
                  &end) != 0 ||
      json_typeof(shape) != JSON_ARRAY || begin < 0 || end < begin)
    fail(AF_ERR_ARG, "the tensor '{}' lacks a sound dtype, shape or data_offsets", key);
  Tensor tensor{key, type, {}, static_cast<std::uint64_t>(begin), static_cast<std::uint64_t>(end)};
  for (std::size_t axis = 0; axis < json_array_size(shape); ++axis) {
    const json_t* const extent = json_array_get(shape, axis);
    tensor.extents.push_back(json_is_integer(extent) ? json_integer_value(extent) : -1);
  }
  return tensor;
}

struct Header {
  Header() = default;
  explicit Header(const File& file) {
    const std::string start = file.read_at(0, kLengthBytes);
    const auto length = ByteReader(start).number<std::uint64_t>("the header's length");
    if (length > kLongestHeader) fail(AF_ERR_SIZE, "it claims a header of {} bytes, past 100 MB", length);
    check_room(length, file.size() - kLengthBytes, "the header");
    data_offset = kLengthBytes + length;
    const std::string text = file.read_at(kLengthBytes, length);
    json_error_t error{};
    json.reset(json_loadb(text.data(), text.size(), JSON_REJECT_DUPLICATES, &error));
    if (!json || json_typeof(json.get()) != JSON_OBJECT)
      fail(AF_ERR_ARG, "its header is not a JSON object: {}", error.text);
    for (void* at = json_object_iter(json.get()); at != nullptr; at = json_object_iter_next(json.get(), at))
      if (const char* const key = json_object_iter_key(at); key != kMetadata)
        tensors.push_back(parse_tensor(key, json_object_iter_value(at)));
    check_places(file.size() - data_offset);
  }

  /// The format leaves no gaps, and lets no two tensors share bytes.
  void check_places(std::uint64_t room) const {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> places(tensors.size());
    std::ranges::transform(tensors, places.begin(),
                           [](const Tensor& tensor) { return std::pair(tensor.begin, tensor.end); });
    std::ranges::sort(places);
    std::uint64_t covered = 0;
    for (const auto& [begin, end] : places)
      if (std::exchange(covered, end) != begin)
        fail(AF_ERR_ARG, "its tensors overlap or leave a gap at byte {} of the data", begin);
    check_room(covered, room, "the data");
  }

  Json json{json_object()};
  std::vector<Tensor> tensors;
  std::uint64_t data_offset = 0;
};

class Reader final : public Archive {
 public:
  explicit Reader(const File& file) : file_(file), header_(file) {}

  std::optional<Entry> find(const std::string& key) override {
    const auto found = std::ranges::find(header_.tensors, key, &Tensor::key);
    return found != header_.tensors.end() ? std::optional(describe(*found)) : std::nullopt;
  }

  std::vector<Entry> entries() override {
    std::vector<Entry> arrays;
    for (const Tensor& tensor : header_.tensors)
      if (tensor.type()) arrays.push_back(describe(tensor));
    return arrays;
  }

  void read(const Entry& entry, const Box& box, char* to) override { read_box(entry, box, file_, to); }

 private:
  Entry describe(const Tensor& tensor) const {
    const std::optional<af_dtype> type = tensor.type();
    if (!type)
      fail(AF_ERR_TYPE, "'{}' has the dtype {}, which arrays here lack", tensor.key, tensor.type_name);
    const Shape shape = listed_shape(tensor.extents);
    if (claimed_bytes(*type, shape) != tensor.end - tensor.begin)
      fail(AF_ERR_ARG, "'{}' has {} bytes, which does not fit {} {}", tensor.key, tensor.end - tensor.begin,
           *type, shape);
    return {.key = tensor.key,
            .type = *type,
            .shape = shape,
            .row_major = true,
            .offset = header_.data_offset + tensor.begin};
  }

  const File& file_;
  Header header_;
};

void add_tensor(Header& header, const Outgoing& array) {
  if (kTypeNames[array.type].empty())
    fail(AF_ERR_TYPE, "safetensors has no type for {}; save it as .npz or HDF5", array.type);
  const Tensor& tensor = header.tensors.emplace_back(
      Tensor{array.key, std::string(kTypeNames[array.type]), {}, 0, array.bytes()});
  json_t* const shape = json_array();
  for (int axis = 0; axis < array.shape.public_rank(); ++axis)
    json_array_append_new(shape, json_integer(array.shape[axis]));
  if (array.key == kMetadata ||
      json_object_set_new(header.json.get(), array.key.c_str(),
                          json_pack("{s:s, s:o}", "dtype", tensor.type_name.c_str(), "shape", shape)) != 0)
    fail(AF_ERR_ARG, "a key in safetensors must be UTF-8 and not {}, but one is '{}'", kMetadata, array.key);
}

/// Gives each tensor its place, in the header too. The widest types go first, so that all are aligned for
/// the programs that map the file.
std::vector<std::uint64_t> lay_out(const Header& header) {
  std::vector<std::size_t> order(header.tensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) {
    return std::pair(-size_of(header.tensors[index].type().value_or(u8)), index);
  });
  std::vector<std::uint64_t> places(order.size());
  for (json_int_t next = 0; const std::size_t index : order) {
    const Tensor& tensor = header.tensors[index];
    const json_int_t begin = std::exchange(next, next + static_cast<json_int_t>(tensor.end - tensor.begin));
    places[index] = begin;
    if (json_object_set_new(json_object_get(header.json.get(), tensor.key.c_str()), "data_offsets",
                            json_pack("[II]", begin, next)) != 0)
      throw std::bad_alloc();
  }
  return places;
}

void write(const File& to, const File* old, std::span<const Outgoing> arrays, bool /*compresses*/) {
  Header header = old != nullptr ? Header(*old) : Header();
  const std::size_t kept = header.tensors.size();
  for (const Outgoing& array : arrays) add_tensor(header, array);
  const std::vector<std::uint64_t> places = lay_out(header);

  const std::size_t length = json_dumpb(header.json.get(), nullptr, 0, JSON_COMPACT);
  if (length == 0) throw std::bad_alloc();
  std::string start;
  const std::uint64_t padded = (length + kLengthBytes - 1) / kLengthBytes * kLengthBytes;
  append_number(start, padded);
  start.append(padded, ' ');
  json_dumpb(header.json.get(), &start[kLengthBytes], length, JSON_COMPACT);
  to.write_at(0, start);
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Tensor& tensor = header.tensors[index];
    if (old != nullptr && index < kept)
      to.copy_at(start.size() + places[index], *old, header.data_offset + tensor.begin,
                 tensor.end - tensor.begin);
    else
      write_elements(arrays[index - kept], true, to, start.size() + places[index]);
  }
}

std::unique_ptr<Archive> open(const File& file, const char* /*path*/) {
  return std::make_unique<Reader>(file);
}

}  // namespace
}  // namespace fuse::io

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  using namespace fuse::io;
  static const Exported<ArchiveFormat> format({fuse::io::open, fuse::io::write});
  return &format;
}
