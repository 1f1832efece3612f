#include "io/array_file.h"

#include <limits>
#include <map>
#include <mutex>

#include "io/byte_reader.h"

namespace fuse::io {
namespace {

/// A file has the later one only once it holds a record that ArrayFire would misread.
constexpr std::uint8_t kArrayFireVersion = 1, kVersion = 2;
/// The version and the number of records.
constexpr std::uint64_t kFileHeaderBytes = 5;
/// Added to the type of a record with eight extents in place of four.
constexpr std::uint8_t kEightExtents = 0x80;
/// One read then takes in many small records.
constexpr std::uint64_t kWindowBytes = 4096;

int extents_in(const Outgoing& record) {
  return record.shape.public_rank() > kDim4Rank ? kMaxRank : kDim4Rank;
}

std::uint8_t version_for(const Outgoing& record) {
  return extents_in(record) > kDim4Rank || record.type == bf16 ? kVersion : kArrayFireVersion;
}

/// The type and the extents.
constexpr std::uint64_t description_bytes(int extents) { return 1 + extents * sizeof(std::int64_t); }

/// The rank, if the extents do not tell it. It follows the data, where readers that do not know it pass over
/// it.
std::string record_trailer(const Outgoing& record) {
  const Shape& shape = record.shape;
  return std::string(shape.declared_only_if_needed().has_declared_rank() ? 1 : 0,
                     static_cast<char>(shape.public_rank()));
}

std::string file_header(std::uint8_t version, std::uint32_t records) {
  std::string bytes;
  append_number(bytes, version);
  append_number(bytes, records);
  return bytes;
}

std::string record_header(const Outgoing& record) {
  std::string bytes;
  append_number(bytes, static_cast<std::uint32_t>(record.key.size()));
  bytes += record.key;
  const int extents = extents_in(record);
  append_number<std::uint64_t>(bytes,
                               description_bytes(extents) + record.bytes() + record_trailer(record).size());
  append_number(bytes, static_cast<std::uint8_t>(record.type | (extents > kDim4Rank ? kEightExtents : 0)));
  for (int axis = 0; axis < extents; ++axis) append_number(bytes, record.shape[axis]);
  return bytes;
}

/// Returns the offset after it.
std::uint64_t write_record(const File& file, std::uint64_t offset, const Outgoing& record) {
  const std::string header = record_header(record), trailer = record_trailer(record);
  file.write_at(offset, header);
  offset += header.size();
  write_elements(record, false, file, offset);
  offset += record.bytes();
  file.write_at(offset, trailer);
  return offset + trailer.size();
}

class RecordReader final : public Archive {
 public:
  explicit RecordReader(const File& file);

  std::uint8_t version() const { return version_; }
  std::uint32_t count() const { return count_; }
  /// Reads the record at `offset`, and moves that past it.
  Entry next(std::uint64_t& offset);

  /// All of them, once each has been found whole.
  std::vector<Entry> entries() override {
    std::vector<Entry> all;
    for (std::uint64_t offset = kFileHeaderBytes; all.size() < count_;) all.push_back(next(offset));
    return all;
  }
  std::optional<Entry> find(const std::string& key) override {
    const std::vector<Entry> all = entries();
    const auto found = std::ranges::find(all, key, &Entry::key);
    return found != all.end() ? std::optional(*found) : std::nullopt;
  }
  void read(const Entry& entry, const Box& box, char* to) override { read_box(entry, box, file_, to); }

 private:
  std::string_view take(std::uint64_t& offset, std::uint64_t bytes, const char* what);
  void skip(std::uint64_t& offset, std::uint64_t bytes, const char* what) const;
  template <typename T>
  T number(std::uint64_t& offset, const char* what);

  const File& file_;
  std::string window_;  ///< The bytes that were read last.
  std::uint64_t window_offset_ = 0, size_ = 0;
  std::uint32_t count_ = 0;
  std::uint8_t version_ = 0;
};

/// Where one record starts.
struct Bookmark {
  std::uint32_t index = 0;
  std::uint64_t offset = kFileHeaderBytes;
};

/// The record that this process last appended to each file. Without that, every append would pass over all
/// earlier records.
class Bookmarks {
 public:
  Bookmark of(const File::Identity& file) {
    const std::scoped_lock lock(mutex_);
    const auto found = marks_.find(file);
    return found != marks_.end() ? found->second : Bookmark();
  }

  void set(const File::Identity& file, const Bookmark& mark) {
    constexpr std::size_t kMostFiles = 4096;
    const std::scoped_lock lock(mutex_);
    if (marks_.size() == kMostFiles && !marks_.contains(file)) marks_.clear();
    marks_[file] = mark;
  }

 private:
  std::mutex mutex_;
  std::map<File::Identity, Bookmark> marks_;
};

std::uint64_t end_from(RecordReader& reader, Bookmark mark) {
  for (; mark.index < reader.count(); ++mark.index) reader.next(mark.offset);
  return mark.offset;
}

/// The file may have been written anew since, so the mark counts only if it leads to the very last byte.
bool ends_after(RecordReader& reader, const Bookmark& mark, std::uint64_t size) try {
  return mark.index < reader.count() && end_from(reader, mark) == size;
} catch (const af::exception&) {
  return false;
}

/// The place for a further record. What lies beyond it was left by an append that was killed.
Bookmark next_place(const File& file, RecordReader& reader) {
  const std::uint64_t size = file.size();
  if (reader.count() >= std::numeric_limits<int>::max())
    fail(AF_ERR_ARG, "it has {} records, and can take no more", reader.count());
  const bool is_tidy = ends_after(reader, immortal<Bookmarks>().of(file.identity()), size);
  return {reader.count(), is_tidy ? size : end_from(reader, {})};
}

RecordReader::RecordReader(const File& file) : file_(file) {
  // The count is read before the size, as an append changes them in the other order.
  window_ = file.read_at(0, kFileHeaderBytes);
  size_ = file.size();
  ByteReader header(window_);
  version_ = header.number<std::uint8_t>("the version");
  if (version_ != kArrayFireVersion && version_ != kVersion)
    fail(AF_ERR_ARG, "its content is none of saveArray's own format, .npy, .npz, safetensors and HDF5");
  count_ = header.number<std::uint32_t>("the number of records");
}

void RecordReader::skip(std::uint64_t& offset, std::uint64_t bytes, const char* what) const {
  check_room(bytes, size_ - std::min(offset, size_), what);
  offset += bytes;
}

std::string_view RecordReader::take(std::uint64_t& offset, std::uint64_t bytes, const char* what) {
  const std::uint64_t start = offset;
  skip(offset, bytes, what);
  if (start < window_offset_ || offset > window_offset_ + window_.size()) {
    window_ = file_.read_at(start, std::max(bytes, kWindowBytes));
    window_offset_ = start;
  }
  return ByteReader(std::string_view(window_).substr(start - window_offset_)).take(bytes, what);
}

template <typename T>
T RecordReader::number(std::uint64_t& offset, const char* what) {
  return ByteReader(take(offset, sizeof(T), what)).number<T>(what);
}

Entry RecordReader::next(std::uint64_t& offset) {
  Entry record;
  const auto key_bytes = number<std::uint32_t>(offset, "a key's length");
  record.key = take(offset, key_bytes, "a key");
  const auto bytes = number<std::uint64_t>(offset, "a record's length");
  record.offset = offset;
  skip(offset, bytes, "a record");
  std::uint64_t start = record.offset;
  ByteReader description(take(start, std::min(bytes, description_bytes(kMaxRank)), "a record"));
  auto type = description.number<std::uint8_t>("the type");
  const int extents = version_ == kVersion && type >= kEightExtents ? kMaxRank : kDim4Rank;
  if (extents == kMaxRank) type -= kEightExtents;
  if (type >= kDtypes.size()) fail(AF_ERR_ARG, "the record '{}' has the unknown type {}", record.key, type);
  record.type = static_cast<af_dtype>(type);
  for (int axis = 0; axis < extents; ++axis)
    record.shape[axis] = description.number<std::int64_t>("the shape");
  record.offset += description_bytes(extents);
  const std::uint64_t data_bytes = claimed_bytes(record.type, record.shape);
  check_room(data_bytes, offset - record.offset, "the data");
  if (std::uint64_t trailer = record.offset + data_bytes; trailer + 1 == offset) {
    const int rank = number<std::uint8_t>(trailer, "the rank");
    if (rank < record.shape.rank() || rank > extents)
      fail(AF_ERR_ARG, "the record '{}' of shape {} claims the rank {}", record.key, record.shape, rank);
    record.shape = record.shape.declaring(rank);
  }
  return record;
}

}  // namespace

std::unique_ptr<Archive> open_records(const File& file) { return std::make_unique<RecordReader>(file); }

void write_records(const File& file, std::span<const Outgoing> arrays) {
  std::uint8_t version = kArrayFireVersion;
  for (std::uint64_t offset = kFileHeaderBytes; const Outgoing& array : arrays) {
    offset = write_record(file, offset, array);
    version = std::max(version, version_for(array));
  }
  file.write_at(0, file_header(version, arrays.size()));
}

int append_record(const File& file, const Outgoing& array) {
  const std::uint64_t old_size = file.size();
  if (old_size == 0) file.write_at(0, file_header(kArrayFireVersion, 0));
  RecordReader reader(file);
  const Bookmark place = next_place(file, reader);
  file.expect_sync();
  try {
    // First, so that a limit on the file's size is met before anything is written.
    file.resize(place.offset + record_header(array).size() + array.bytes() + record_trailer(array).size());
    write_record(file, place.offset, array);
    // The record exists from the moment that it is counted, so the disk must have it first.
    file.sync();
    file.write_at(0, file_header(std::max(reader.version(), version_for(array)), place.index + 1));
  } catch (...) {
    file.resize(std::min(old_size, place.offset));
    throw;
  }
  immortal<Bookmarks>().set(file.identity(), place);
  return static_cast<int>(place.index);
}

}  // namespace fuse::io
