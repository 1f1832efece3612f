#include "io/archive_formats.h"

#include <algorithm>
#include <set>

#include "io/array_file.h"
#include "io/module.h"
#include "io/npy.h"

namespace fuse::io {
namespace {

constexpr Module kNpz{"npz", "libzip-dev"}, kSafetensors{"safetensors", "libjansson-dev"},
    kHdf5{"hdf5", "libhdf5-dev"};

/// Its signature comes first, or after a block of 512 bytes or a higher power of two, as MATLAB writes.
bool is_hdf5(const File& file) {
  constexpr std::string_view kSignature = "\x89HDF\r\n\x1A\n";
  for (std::uint64_t offset = 0; offset < file.size(); offset = std::max<std::uint64_t>(2 * offset, 512))
    if (file.read_at(offset, kSignature.size()) == kSignature) return true;
  return false;
}

/// Each is null for a format that needs no module.
const Module* module_by_content(const File& file) {
  const std::string start = file.read_at(0, 9);
  // The length of a JSON object in eight bytes, and then that object.
  if (start.size() == 9 && start.ends_with(std::string_view("\0\0\0{", 4))) return &kSafetensors;
  if (start.starts_with("PK")) return &kNpz;
  if (start.starts_with('\1') || start.starts_with('\2') || start.starts_with(kNpyMagic)) return nullptr;
  return is_hdf5(file) ? &kHdf5 : nullptr;
}

const Module* module_by_extension(const char* path) {
  if (has_extension(path, ".npz")) return &kNpz;
  if (has_extension(path, ".safetensors")) return &kSafetensors;
  return has_extension(path, ".h5") || has_extension(path, ".hdf5") ? &kHdf5 : nullptr;
}

void write_with(const Module& module, const File& to, const File* old, std::span<const Outgoing> arrays,
                bool compresses) {
  std::vector<Outgoing> plain;
  std::set<std::string_view> keys;
  for (const Outgoing& array : arrays) {
    if (!keys.insert(array.key).second) fail(AF_ERR_ARG, "two arrays have the key '{}'", array.key);
    plain.push_back(with_plain_booleans(array));
  }
  calls_in<ArchiveFormat>(module).write(to, old, plain, compresses);
}

}  // namespace

std::unique_ptr<Archive> open_archive(const File& file, const char* path) {
  if (const Module* const module = module_by_content(file))
    return calls_in<ArchiveFormat>(*module).open(file, path);
  return file.read_at(0, kNpyMagic.size()) == kNpyMagic ? open_npy(file) : open_records(file);
}

void save_archive(const char* path, std::span<const Outgoing> arrays, bool compresses) {
  const Module* const module = module_by_extension(path);
  if (compresses && module != &kNpz && module != &kHdf5)
    fail(AF_ERR_ARG, "only .npz and HDF5 files can be compressed");
  replace_file(path, [&](const File& file) {
    module != nullptr ? write_with(*module, file, nullptr, arrays, compresses) : write_records(file, arrays);
  });
}

int append_to_archive(const char* path, const Outgoing& array) {
  int index = 0;
  change_in_place(path, [&](const File& old) {
    const bool is_new = old.size() == 0;
    const Module* const module = is_new ? module_by_extension(path) : module_by_content(old);
    if (module == nullptr) {
      if (old.read_at(0, kNpyMagic.size()) == kNpyMagic)
        fail(AF_ERR_ARG, "a .npy file holds only one array; use .npz");
      index = append_record(old, array);
      return;
    }
    if (!is_new && open_archive(old, path)->find(array.key))
      fail(AF_ERR_ARG, "it already has the key '{}'", array.key);
    // None of these formats can grow in place and stay whole throughout.
    replace_file(path, [&](const File& file) {
      write_with(*module, file, is_new ? nullptr : &old, {&array, 1}, false);
      index = open_archive(file, path)->index_of(array.key);
    });
  });
  return index;
}

}  // namespace fuse::io
