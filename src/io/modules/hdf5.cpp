// HDF5 through libhdf5. A key is a dataset's path, such as "scan/volume".
#include "io/modules/hdf5.h"

#include <fcntl.h>

#include <cstring>

#include "io/archive.h"
#include "io/byte_reader.h"
#include "io/module.h"
#include "io/size_limits.h"

namespace fuse::io::hdf5 {
namespace {

using Extents = std::array<hsize_t, H5S_MAX_RANK>;

Extents extents_of(const Shape& shape) {
  Extents extents;
  extents.fill(1);
  for (int axis = 0; axis < kMaxRank; ++axis) extents[axis] = shape[axis];
  return extents;
}

/// Saves replace a file and never change it, so libhdf5's lock would only make readers fail.
Id access_without_locks() {
  Id access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(access, false, true));
  return access;
}

/// libhdf5 opens files only by path. Unlike the default driver, this one takes that of a file with no name.
Id access_by_descriptor() {
  Id access = access_without_locks();
  checked(H5Pset_fapl_stdio(access));
  checked(H5Pset_sieve_buf_size(access, 0));
  return access;
}

/// By its own path if that still leads to it, as it may name other files that lie beside it.
Id open_to_read(const File& file, const char* path) {
  const Session session;
  const std::optional<File> named = File::try_open(path, O_RDONLY | O_NONBLOCK, 0);
  if (named && named->identity() == file.identity())
    return Id(H5Fopen(path, H5F_ACC_RDONLY, access_without_locks()));
  return Id(H5Fopen(file.path().c_str(), H5F_ACC_RDONLY, access_by_descriptor()));
}

/// Calls `H5Dread` or `H5Dwrite` for a box.
template <typename Transfer, typename Memory>
void transfer_box(Transfer transfer, hid_t dataset, hid_t type, const Box& box, Memory* memory) {
  const Id in_file(H5Dget_space(dataset));
  const int rank = checked(H5Sget_simple_extent_ndims(in_file));
  Extents first{}, step = extents_of(Shape());
  std::ranges::copy(box.first, first.begin());
  std::ranges::copy(box.step, step.begin());
  const Extents counts = extents_of(box.shape);
  if (rank > 0)
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, first.data(), step.data(), counts.data(), nullptr));
  checked(transfer(dataset, type, Id(H5Screate_simple(rank, counts.data(), nullptr)), in_file, H5P_DEFAULT,
                   memory));
}

/// Without empty steps, so that "/a//b" is "a/b".
std::vector<std::string> steps_of(const std::string& key) {
  std::vector<std::string> steps;
  for (std::size_t end = 0, start = 0; (start = key.find_first_not_of('/', end)) != std::string::npos;) {
    end = key.find('/', start);
    steps.push_back(key.substr(start, end - start));
  }
  return steps;
}

class Reader final : public Archive {
 public:
  Reader(const File& file, const char* path) : bytes_(file), file_(open_to_read(file, path)) {}

  std::optional<Entry> find(const std::string& key) override {
    const Session session;
    std::string path;
    H5I_type_t kind = H5I_GROUP;
    for (const std::string& step : steps_of(key)) {
      path += (path.empty() ? "" : "/") + step;
      if (kind != H5I_GROUP || checked(H5Lexists(file_, path.c_str(), H5P_DEFAULT)) == 0 || is_dangling(path))
        return std::nullopt;
      kind = H5Iget_type(Id(H5Oopen(file_, path.c_str(), H5P_DEFAULT)));
    }
    if (kind != H5I_DATASET) fail(AF_ERR_TYPE, "'{}' is a group or a named type, and no dataset", key);
    return describe(path);
  }

  std::vector<Entry> entries() override {
    const Session session;
    // Links to other files are left out, so that a listing opens none.
    const auto note = [](hid_t, const char* name, const H5L_info_t* link, void* keys) noexcept -> herr_t {
      try {
        if (link->type <= H5L_TYPE_SOFT) static_cast<std::vector<std::string>*>(keys)->emplace_back(name);
        return 0;
      } catch (const std::bad_alloc&) {
        return -1;
      }
    };
    std::vector<std::string> keys;
    checked(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, note, &keys));
    return entries_among(keys);
  }

  int index_of(const std::string& key) override {
    return Archive::index_of(key.substr(std::min(key.find_first_not_of('/'), key.size())));
  }

  void read(const Entry& entry, const Box& box, char* to) override {
    if (entry.offset > 0) return read_box(entry, box, bytes_, to);
    const Session session;
    if (!reading_) reading_.emplace(H5Dopen2(file_, entry.key.c_str(), H5P_DEFAULT));
    // libhdf5 leaves the memory as it is where a dataset without a fill value was never written.
    std::memset(to, 0, box.shape.elements() * size_of(entry.type));
    transfer_box(H5Dread, *reading_, type_to_read(Id(H5Dget_type(*reading_)), entry.type), box, to);
  }

  void check_size(const Entry& entry, const Shape& part) override {
    const Session session;
    const Id dataset(H5Dopen2(file_, entry.key.c_str(), H5P_DEFAULT)), creation(H5Dget_create_plist(dataset));
    // The elements of a virtual dataset, or of one with external storage, are in other files.
    if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) return;
    hsize_t file_bytes = 0;
    checked(H5Fget_filesize(Id(H5Iget_file_id(dataset)), &file_bytes));
    check_expansion(std::max(part.elements(), entry.chunk.elements()), size_of(entry.type), file_bytes);
  }

 private:
  bool is_dangling(const std::string& path) const {
    H5L_info_t link{};
    checked(H5Lget_info(file_, path.c_str(), &link, H5P_DEFAULT));
    return link.type == H5L_TYPE_SOFT && H5Oexists_by_name(file_, path.c_str(), H5P_DEFAULT) <= 0;
  }

  Entry describe(const std::string& path) const {
    const Id dataset(H5Dopen2(file_, path.c_str(), H5P_DEFAULT));
    const std::optional<af_dtype> type = dtype_of(Id(H5Dget_type(dataset)));
    if (!type) fail(AF_ERR_TYPE, "'{}' holds text, records or numbers of a type that arrays here lack", path);
    const Id space(H5Dget_space(dataset)), creation(H5Dget_create_plist(dataset));
    Extents extents{};
    const int rank = checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
    const bool is_null = H5Sget_simple_extent_type(space) == H5S_NULL;
    Entry entry{path, *type, is_null ? Shape(0) : listed_shape(std::span(extents.data(), rank)), true};
    if (H5Pget_layout(creation) == H5D_CHUNKED) {
      checked(H5Pget_chunk(creation, rank, extents.data()));
      entry.chunk = listed_shape(std::span(extents.data(), rank));
      if (entry.chunk.elements() == 0) fail(AF_ERR_ARG, "'{}' claims chunks without elements", path);
    }
    // Elements that lie in this file just as in memory are read without libhdf5, and so by several threads.
    if (H5Pget_layout(creation) == H5D_CONTIGUOUS && H5Pget_external_count(creation) == 0 &&
        Id(H5Iget_file_id(dataset)) == file_ && H5Tequal(Id(H5Dget_type(dataset)), type_for(*type)) > 0 &&
        H5Dget_storage_size(dataset) == claimed_bytes(*type, entry.shape))
      if (const haddr_t offset = H5Dget_offset(dataset); offset < bytes_.size()) entry.offset = offset;
    return entry;
  }

  const File& bytes_;
  Id file_;
  std::optional<Id> reading_;
};

/// Of about 1 MiB, which is what libhdf5 caches, and with sides alike, so that a slice in any direction meets
/// few.
Shape chunk_for(const Outgoing& array) {
  constexpr std::int64_t kChunkBytes = 1 << 20;
  Shape chunk = array.shape;
  while (chunk.elements() * size_of(array.type) > kChunkBytes) {
    int longest = 0;
    for (int axis = 1; axis < kMaxRank; ++axis)
      if (chunk[axis] > chunk[longest]) longest = axis;
    chunk[longest] = (chunk[longest] + 1) / 2;
  }
  return chunk;
}

/// Makes a dataset that lies in one stretch, but has no values yet. Returns its offset in the file.
/// One that is compressed gets its values at once.
std::optional<std::uint64_t> add_dataset(hid_t file, const Outgoing& array, bool compresses) {
  // That of h5py.
  constexpr int kLevel = 4;
  const int rank = array.shape.public_rank();
  const Id type = type_for(array.type), links(H5Pcreate(H5P_LINK_CREATE)),
           creation(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_create_intermediate_group(links, 1));
  checked(H5Pset_char_encoding(links, H5T_CSET_UTF8));
  checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  Entry entry{array.key, array.type, array.shape, true};
  const bool is_chunked = compresses && rank > 0 && array.bytes() > 0;
  if (is_chunked) {
    entry.chunk = chunk_for(array);
    checked(H5Pset_chunk(creation, rank, extents_of(entry.chunk).data()));
    checked(H5Pset_shuffle(creation));
    checked(H5Pset_deflate(creation, kLevel));
  } else {
    checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  }
  const Id space(H5Screate_simple(rank, extents_of(array.shape).data(), nullptr));
  const Id dataset(H5Dcreate2(file, array.key.c_str(), type, space, links, creation, H5P_DEFAULT));
  if (array.bytes() == 0) return std::nullopt;
  if (!is_chunked) {
    const haddr_t offset = H5Dget_offset(dataset);
    if (offset == HADDR_UNDEF) refuse();
    return offset;
  }
  const Pieces pieces(entry, array.shape);
  for (std::int64_t number = 0; number < pieces.count(); ++number)
    transfer_box(H5Dwrite, dataset, type, pieces[number],
                 std::span<const char>(array.fetch(pieces[number], true)).data());
  checked(H5Dflush(dataset));
  return std::nullopt;
}

/// libhdf5 cannot close a file that it has failed to write, and then crashes when the process ends. So a
/// full disk must show before it starts.
void check_space(const File& to, std::span<const Outgoing> arrays) {
  constexpr std::uint64_t kRoomForEachStep = 4096;
  const std::uint64_t start = to.size();
  std::uint64_t most = kRoomForEachStep;
  for (const Outgoing& array : arrays)
    most += array.bytes() + array.bytes() / 100 + (steps_of(array.key).size() + 1) * kRoomForEachStep;
  if (const int error = posix_fallocate(to.descriptor(), static_cast<off_t>(start), static_cast<off_t>(most)))
    fail(AF_ERR_RUNTIME, "{}", std::strerror(error));
  to.resize(start);
}

void write(const File& to, const File* old, std::span<const Outgoing> arrays, bool compresses) {
  if (old != nullptr) to.copy_at(0, *old, 0, old->size());
  check_space(to, arrays);
  std::vector<std::optional<std::uint64_t>> offsets;
  {
    const Session session;
    const std::string path = to.path();
    Id file(old != nullptr ? H5Fopen(path.c_str(), H5F_ACC_RDWR, access_by_descriptor())
                           : H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access_by_descriptor()));
    for (const Outgoing& array : arrays) offsets.push_back(add_dataset(file, array, compresses));
    checked(H5Fclose(file.release()));
  }
  for (std::size_t index = 0; index < arrays.size(); ++index)
    if (const std::optional<std::uint64_t> offset = offsets[index])
      write_elements(arrays[index], true, to, *offset);
}

std::unique_ptr<Archive> open(const File& file, const char* path) {
  return std::make_unique<Reader>(file, path);
}

}  // namespace
}  // namespace fuse::io::hdf5

const fuse::backend::VendorCalls* arrayfuse_vendor_calls() {
  using namespace fuse::io;
  static const Exported<ArchiveFormat> format({hdf5::open, hdf5::write});
  return &format;
}
