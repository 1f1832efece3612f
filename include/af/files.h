/// \file
/// Files of named arrays, tables of numbers, and the pages of an image file. ArrayFire has none of this, so
/// only `<arrayfuse.h>` includes it. docs/files.md describes the formats and their limits.
/// \ingroup files
#pragma once

#include <af/array.h>
#include <af/seq.h>
#include <af/shape.h>

#ifdef __cplusplus
#include <string>
#include <vector>

namespace af {
namespace arrayfuse {

/// What a file says of one of its arrays.
struct ArrayInfo {
  std::string key;             ///< What `readArray` finds it by. In HDF5, a path such as "scan/volume".
  af::arrayfuse::shape shape;  ///< Its extents, in the order in which NumPy would list them.
  dtype type;                  ///< The type that reading it gives.
};

/// An array and the key to save it under.
struct NamedArray {
  std::string key;  ///< In HDF5, each "/" makes a group.
  array value;      ///< A dense array of any shape.
};

/// Lists the arrays of any file that `readArray` takes, without reading their elements.
///
/// They come in the order in which `readArray` numbers them. What no array can hold, such as text, is left
/// out. The one array of a .npy file has the empty key.
/// \throws exception `AF_ERR_ARG` if the file is missing, damaged or of no known format;
/// `AF_ERR_NOT_CONFIGURED` if ArrayFuse was built without the library for its format.
AF_ADDITION std::vector<ArrayInfo> listArrays(const char* path);

/// Reads part of an array, and takes memory only for that part.
///
/// The result is what indexing `readArray(path, key)` with `ranges` would give, with the stored type.
/// \param ranges One for each of the first dimensions, such as `{span, seq(10, 19)}`. A range may have any
/// step, and may count from `end`. Further dimensions are read whole.
/// \throws exception `AF_ERR_INVALID_ARRAY` if no array has the key; `AF_ERR_SIZE` for a range that passes
/// the end; `AF_ERR_TYPE` if the key names something that no array can hold; and as `listArrays` does.
AF_ADDITION array readArrayPart(const char* path, const char* key, const std::vector<seq>& ranges);

/// Writes a file that holds all of `arrays`. If that fails, an existing file stays as it was.
///
/// The extension chooses the format: .npz, .safetensors, .h5 or .hdf5, and otherwise `saveArray`'s own.
/// \param compress Whether to deflate the elements, which only .npz and HDF5 can do.
/// \throws exception `AF_ERR_ARG` if the file cannot be written or compressed, or if a key is repeated in a
/// format other than `saveArray`'s own; `AF_ERR_TYPE` for c64 in safetensors; `AF_ERR_NOT_CONFIGURED` if
/// ArrayFuse was built without the library for the format.
AF_ADDITION void saveArrays(const char* path, const std::vector<NamedArray>& arrays, bool compress = false);

/// How to read a table. By default the file's content decides everything but the type.
struct CsvOptions {
  /// Of the result: f32, f64, s32 or s64.
  dtype type = f64;
  /// What lies between cells, or 0 to choose among a tab, ';', ',' and ' '. A space stands for any run of
  /// spaces and tabs.
  char separator = 0;
  /// The decimal mark: '.' or ',', or 0 to take whichever the file has.
  char decimal = 0;
  /// The number of lines above the first row of numbers, or -1 to find that row.
  int header_lines = -1;
  /// The columns to read, numbered from 0, in the order wanted. If it is empty, all are read. The others
  /// may hold anything, such as dates.
  std::vector<int> columns;
};

/// Reads a table of numbers as a matrix of rows x columns.
///
/// Titles, headers, comments that start with '#' and empty rows are passed over. An empty cell is NaN. The
/// file may be compressed with gzip or bzip2.
/// \throws exception `AF_ERR_RUNTIME` if the file cannot be read, or with the line and the cause if it is
/// malformed or could be read in two ways; `AF_ERR_TYPE` or `AF_ERR_ARG` for bad options.
AF_ADDITION array loadCsv(const char* path, const CsvOptions& options = CsvOptions());

/// The name of each column that `loadCsv` gives with the same arguments, or none if there is no header.
/// \throws exception As `loadCsv` does, but without looking at every number.
AF_ADDITION std::vector<std::string> csvColumnNames(const char* path,
                                                    const CsvOptions& options = CsvOptions());

/// Writes a real matrix as a table, with the fewest digits that read back as the same values. If that fails,
/// an existing file stays as it was.
/// \param names One for each column, or none for a file without a header. A name that a spreadsheet would
/// take for a formula or a number gets an apostrophe in front, which `csvColumnNames` removes.
/// \param separator A tab, ';', ',', '|' or ' '.
/// \param decimal '.' or ',', and not the same as `separator`.
/// \throws exception `AF_ERR_SIZE` for more than two dimensions, the wrong number of names, or nothing to
/// write; `AF_ERR_TYPE` for a complex array; `AF_ERR_ARG` for other marks; `AF_ERR_RUNTIME` if the file
/// cannot be written.
AF_ADDITION void saveCsv(const char* path, const array& table,
                         const std::vector<std::string>& names = std::vector<std::string>(),
                         char separator = ',', char decimal = '.');

/// The number of pages in a TIFF stack, frames in an animation or parts in an EXR file. Any other image
/// has 1.
/// \throws exception As `loadImageNative` does.
AF_ADDITION dim_t countImagePages(const char* path);

/// Reads one page of an image file as `loadImageNative` would: height x width x channels, in the stored
/// type. The other pages may differ from it in size and type.
/// \param page Numbered from 0.
/// \throws exception `AF_ERR_ARG` if there is no such page, and as `loadImageNative` does.
AF_ADDITION array loadImagePage(const char* path, dim_t page);

}  // namespace arrayfuse
}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// What a file says of one of its arrays.
typedef struct af_array_info {
  const char* key;             ///< What `af_read_array_key` finds it by.
  af_dtype type;               ///< The type that reading it gives.
  unsigned rank;               ///< Its number of dimensions, from 0 to 8.
  dim_t extents[AF_MAX_RANK];  ///< Those past the rank are 1.
} af_array_info;

/// How to read a table. Start from `AF_CSV_DEFAULTS`, and change what you need.
typedef struct af_csv_options {
  af_dtype type;          ///< Of the result: f32, f64, s32 or s64.
  char separator;         ///< What lies between cells, or 0 to choose it by the content.
  char decimal;           ///< The decimal mark, or 0 to choose it by the content.
  int header_lines;       ///< The number of lines above the first row of numbers, or -1 to find that row.
  unsigned column_count;  ///< The length of `columns`, or 0 to read all columns.
  const int* columns;     ///< The columns to read, numbered from 0.
} af_csv_options;

/// Initialises an `af_csv_options` to read all columns as f64, and to let the content decide the rest.
#define AF_CSV_DEFAULTS {f64, 0, 0, -1, 0, NULL}

/// Lists the arrays of a file, as `af::listArrays` does.
/// \param list Gets `*count` entries in one block, which holds the keys too. Free it with `af_free_host`.
/// It is null if there are none.
AFAPI af_err af_list_arrays(af_array_info** list, unsigned* count, const char* path);
/// Reads part of an array, as `af::readArrayPart` does, with `ranges` for the first `count` dimensions.
AFAPI af_err af_read_array_part(af_array* out, const char* path, const char* key, unsigned count,
                                const af_seq* ranges);
/// Writes `count` arrays under as many keys, as `af::saveArrays` does.
AFAPI af_err af_save_arrays(const char* path, unsigned count, const char* const* keys, const af_array* arrays,
                            bool compress);
/// Reads a NumPy .npy file, as `af::loadNpy` does.
AFAPI af_err af_load_npy(af_array* out, const char* path);
/// Writes a NumPy .npy file, as `af::saveNpy` does. NumPy reads the same array in either order.
AFAPI af_err af_save_npy(const char* path, af_array in, bool row_major);
/// Reads a table of numbers, as `af::loadCsv` does. Null `options` stand for the defaults.
AFAPI af_err af_load_csv(af_array* out, const char* path, const af_csv_options* options);
/// Reads the names of a table's columns, as `af::csvColumnNames` does. Null `options` stand for the defaults.
/// \param names Gets `*count` strings in one block. Free it with `af_free_host`. It is null if there are
/// none.
AFAPI af_err af_csv_column_names(const char*** names, unsigned* count, const char* path,
                                 const af_csv_options* options);
/// Writes a table, as `af::saveCsv` does. `count` is the number of `names`: 0, or one for each column.
AFAPI af_err af_save_csv(const char* path, af_array table, unsigned count, const char* const* names,
                         char separator, char decimal);
/// Gives the number of pages of an image file, as `af::countImagePages` does.
AFAPI af_err af_count_image_pages(dim_t* count, const char* path);
/// Reads one page of an image file, as `af::loadImagePage` does.
AFAPI af_err af_load_image_page(af_array* out, const char* path, dim_t page);

#ifdef __cplusplus
}
#endif
