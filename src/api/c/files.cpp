// Named arrays, tables and the pages of images.
#include <af/device.h>
#include <af/files.h>
#include <af/util.h>

#include <algorithm>
#include <functional>

#include "api/c/adapter.h"

using namespace fuse::c_api;

namespace {

/// One block for `af_free_host`, or null for no sources. It holds an item for each source, and then the texts
/// that the items point to.
template <typename Item, typename Source>
Item* with_texts(const std::vector<Source>& sources, const auto& text_of, const auto& make_item) {
  if (sources.empty()) return nullptr;
  std::size_t bytes = 0;
  for (const Source& source : sources) bytes += sizeof(Item) + text_of(source).size() + 1;
  auto* const items = static_cast<Item*>(af::allocHost(bytes, u8));
  auto* place = reinterpret_cast<char*>(items + sources.size());
  for (Item* item = items; const Source& source : sources) {
    *item++ = make_item(source, place);
    place = std::copy_n(text_of(source).c_str(), text_of(source).size() + 1, place);
  }
  return items;
}

std::vector<std::string> strings_of(unsigned count, const char* const* texts) {
  std::vector<std::string> strings;
  for (const char* const text : list_of(count, texts)) strings.emplace_back(required(text, "a name"));
  return strings;
}

af::CsvOptions csv_options_of(const af_csv_options* given) {
  if (given == nullptr) return {};
  return {given->type, given->separator, given->decimal, given->header_lines,
          list_of(given->column_count, given->columns)};
}

}  // namespace

af_err af_list_arrays(af_array_info** list, unsigned* count, const char* path) {
  return produce(count, [&] {
    required(list);
    const std::vector<af::ArrayInfo> found = af::listArrays(path);
    *list = with_texts<af_array_info>(
        found, [](const af::ArrayInfo& each) -> const std::string& { return each.key; },
        [](const af::ArrayInfo& each, const char* key) {
          af_array_info info{key, each.type, static_cast<unsigned>(each.shape.rank()), {}};
          for (unsigned dim = 0; dim < std::size(info.extents); ++dim)
            info.extents[dim] = dim < info.rank ? each.shape[dim] : 1;
          return info;
        });
    return static_cast<unsigned>(found.size());
  });
}

af_err af_read_array_part(af_array* out, const char* path, const char* key, unsigned count,
                          const af_seq* ranges) {
  return produce_array(out, [&] {
    const std::vector<af_seq> listed = list_of(count, ranges);
    return af::readArrayPart(path, key, {listed.begin(), listed.end()});
  });
}

af_err af_save_arrays(const char* path, unsigned count, const char* const* keys, const af_array* arrays,
                      bool compress) {
  return guard([&] {
    const std::vector<std::string> names = strings_of(count, keys);
    std::vector<af::NamedArray> named;
    for (const af::array& value : arrays_of(count, arrays)) named.push_back({names[named.size()], value});
    af::saveArrays(path, named, compress);
  });
}

af_err af_load_npy(af_array* out, const char* path) {
  return produce_array(out, [&] { return af::loadNpy(path); });
}

af_err af_save_npy(const char* path, af_array in, bool row_major) {
  return guard([&] { af::saveNpy(path, In(in), row_major); });
}

af_err af_load_csv(af_array* out, const char* path, const af_csv_options* options) {
  return produce_array(out, [&] { return af::loadCsv(path, csv_options_of(options)); });
}

af_err af_csv_column_names(const char*** names, unsigned* count, const char* path,
                           const af_csv_options* options) {
  return produce(count, [&] {
    required(names);
    const std::vector<std::string> found = af::csvColumnNames(path, csv_options_of(options));
    *names = with_texts<const char*>(found, std::identity(),
                                     [](const std::string&, const char* name) { return name; });
    return static_cast<unsigned>(found.size());
  });
}

af_err af_save_csv(const char* path, af_array table, unsigned count, const char* const* names, char separator,
                   char decimal) {
  return guard([&] { af::saveCsv(path, In(table), strings_of(count, names), separator, decimal); });
}

af_err af_count_image_pages(dim_t* count, const char* path) {
  return produce(count, [&] { return af::countImagePages(path); });
}

af_err af_load_image_page(af_array* out, const char* path, dim_t page) {
  return produce_array(out, [&] { return af::loadImagePage(path, page); });
}
