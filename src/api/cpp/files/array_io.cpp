#include <af/files.h>
#include <af/util.h>

#include <algorithm>

#include "api/cpp/files/transfer.h"
#include "api/cpp/files/with_file.h"
#include "api/cpp/indexing/ranges.h"
#include "array/checks.h"
#include "io/archive_formats.h"
#include "io/npy.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

template <typename Work>
auto on_file(const char* function, const char* verb, const char* path, Work work) {
  return with_file(function, verb, path, work, AF_ERR_ARG);
}

template <typename Work>
auto on_archive(const char* function, const char* path, Work work) {
  return on_file(function, "read", path, [&] {
    const io::File file = io::File::to_read(path);
    return work(*io::open_archive(file, path));
  });
}

io::Entry entry_named(io::Archive& archive, const char* key) {
  std::optional<io::Entry> entry = archive.find(key);
  if (!entry)
    fail(AF_ERR_INVALID_ARRAY, "none of its {} records has the key '{}'", archive.entries().size(), key);
  return *std::move(entry);
}

NodePtr read_part(io::Archive& archive, const io::Entry& entry, const io::Box& part) {
  archive.check_size(entry, part.shape);
  return read_in_pieces(entry, part, [&](const io::Box& box, char* to) { archive.read(entry, box, to); });
}

array read_whole(io::Archive& archive, const io::Entry& entry) {
  return wrap(read_part(archive, entry, {entry.shape}));
}

/// A file is read forwards, so a range that runs backwards is turned round afterwards.
array read_ranges(io::Archive& archive, const io::Entry& entry, const std::vector<seq>& ranges) {
  if (ranges.size() > kMaxRank)
    fail(AF_ERR_ARG, "there are {} ranges, but no array has more than {} dimensions", ranges.size(),
         kMaxRank);
  io::Box part{entry.shape};
  View turned;
  for (int axis = 0; axis < std::ssize(ranges); ++axis) {
    const auto [first, step, count] = resolve(ranges[axis].s, axis, entry.shape[axis]);
    part.shape = part.shape.with(axis, count);
    part.first[axis] = step > 0 ? first : first + (count - 1) * step;
    part.step[axis] = std::abs(step);
    if (step > 0) continue;
    turned.step[axis] = -1;
    turned.offset[axis] = count - 1;
  }
  const NodePtr forwards = read_part(archive, entry, part);
  return wrap(turned == View() ? forwards : graph::view(forwards, part.shape, turned));
}

}  // namespace

int saveArray(const char* key, const array& in, const char* path, bool append) {
  check_pointer("saveArray", "the key", key);
  Staging staging;
  const io::Outgoing record = outgoing(key, node_of(in), staging);
  return on_file("saveArray", "write", path, [&] {
    if (append) return io::append_to_archive(path, record);
    io::save_archive(path, {&record, 1}, false);
    return 0;
  });
}

template <>
void arrayfuse::saveArrays(const char* path, const std::vector<NamedArray>& arrays, bool compress) {
  Staging staging;
  std::vector<io::Outgoing> records;
  records.reserve(arrays.size());
  for (const NamedArray& each : arrays) records.push_back(outgoing(each.key, node_of(each.value), staging));
  on_file("saveArrays", "write", path, [&] { io::save_archive(path, records, compress); });
}

array readArray(const char* path, unsigned index) {
  return on_archive("readArray", path, [&](io::Archive& archive) {
    const std::vector<io::Entry> entries = archive.entries();
    if (index >= entries.size())
      fail(AF_ERR_ARG, "there is no record {}; it has {}, numbered from 0", index, entries.size());
    return read_whole(archive, entries[index]);
  });
}

array readArray(const char* path, const char* key) {
  check_pointer("readArray", "the key", key);
  return on_archive("readArray", path,
                    [&](io::Archive& archive) { return read_whole(archive, entry_named(archive, key)); });
}

template <>
array arrayfuse::readArrayPart(const char* path, const char* key, const std::vector<seq>& ranges) {
  check_pointer("readArrayPart", "the key", key);
  return on_archive("readArrayPart", path, [&](io::Archive& archive) {
    return read_ranges(archive, entry_named(archive, key), ranges);
  });
}

int readArrayCheck(const char* path, const char* key) {
  check_pointer("readArrayCheck", "the key", key);
  return on_archive("readArrayCheck", path, [&](io::Archive& archive) { return archive.index_of(key); });
}

template <>
std::vector<ArrayInfo> arrayfuse::listArrays(const char* path) {
  return on_archive("listArrays", path, [](io::Archive& archive) {
    std::vector<ArrayInfo> list;
    for (const io::Entry& entry : archive.entries())
      list.push_back({entry.key, to_public(entry.shape), entry.type});
    return list;
  });
}

template <>
array arrayfuse::loadNpy(const char* path) {
  return on_file("loadNpy", "read", path, [&] {
    const io::File file = io::File::to_read(path);
    const std::unique_ptr<io::Archive> archive = io::open_npy(file);
    return read_whole(*archive, archive->entries().front());
  });
}

template <>
void arrayfuse::saveNpy(const char* path, const array& in, bool row_major) {
  Staging staging;
  const io::Outgoing values = outgoing("", node_of(in), staging);
  on_file("saveNpy", "write", path, [&] {
    io::replace_file(path, [&](const io::File& file) { io::write_npy(file, values, row_major); });
  });
}

}  // namespace af
