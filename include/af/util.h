/// \file
/// Arrays as text and in files.
/// \ingroup files
#pragma once

#include <af/defines.h>
// Programs written for ArrayFire call printf without including this.
#include <stdio.h>

#ifdef __cplusplus

namespace af {

class array;

/// Prints `label`, the extents and all values to standard output, with each row on a line. Floating values
/// get `precision` decimals, or else 4. A sparse matrix prints its three parts.
/// \throws exception `AF_ERR_ARG` for a negative precision.
AFAPI void print(const char* label, const array& in);
AFAPI void print(const char* label, const array& in, int precision);

/// What `af::print` writes, as a text to be given to `af::freeHost`. With `transpose` false, each column is a
/// line.
/// \throws exception `AF_ERR_ARG` for a negative precision.
AFAPI const char* toString(const char* label, const array& in, int precision = 4, bool transpose = true);
AFAPI void toString(char** text, const char* label, const array& in, int precision = 4,
                    bool transpose = true);

/// Writes a dense array of any shape and type to a file, under `key`, and returns its number there.
///
/// The extension chooses the format: .npz, .safetensors, .h5 or .hdf5, and otherwise ArrayFire's own. The
/// file is replaced, or with `append` gains an array in the format that it has. Threads and processes may
/// append to one file at once. A save that fails leaves the file as it was.
/// \throws exception `AF_ERR_ARG` if the file cannot be written, if the one to append to is damaged or a .npy
/// file, or if a format other than ArrayFire's has the key already; `AF_ERR_TYPE` for a type that the format
/// lacks.
AFAPI int saveArray(const char* key, const array& in, const char* path, bool append = false);

/// Reads the array with this number, from 0, with its stored shape and type.
///
/// The file's content tells its format: ArrayFire's own, .npy, .npz, safetensors or HDF5. Element (i, j) here
/// is element [i, j] in NumPy. The file's other arrays are not read.
/// \throws exception `AF_ERR_ARG` if the file is missing, damaged or of no known format, or has no such
/// number.
AFAPI array readArray(const char* path, unsigned index);

/// Reads the first array with `key`, from a file of any of those formats.
/// \throws exception `AF_ERR_INVALID_ARRAY` if there is none; `AF_ERR_ARG` if the file is missing, damaged or
/// of no known format.
AFAPI array readArray(const char* path, const char* key);

/// The number of the first array with `key` in a file that `af::readArray` takes, or -1 if there is none.
/// \throws exception `AF_ERR_ARG` if the file is missing, damaged or of no known format.
AFAPI int readArrayCheck(const char* path, const char* key);

namespace arrayfuse {
/// Reads a NumPy .npy file of up to eight dimensions, in either order and either byte order. Element (i, j)
/// here is element [i, j] there, and the type is the stored one.
/// \throws exception `AF_ERR_ARG` if the file is missing or damaged.
AF_ADDITION array loadNpy(const char* path);

/// Writes a dense array as a NumPy .npy file. `row_major` chooses the order on the disk, and NumPy reads the
/// same array either way. A save that fails leaves an existing file as it was.
/// \throws exception `AF_ERR_ARG` if the file cannot be written.
AF_ADDITION void saveNpy(const char* path, const array& in, bool row_major = false);
}  // namespace arrayfuse

/// Returns `in + in`. ArrayFire has it to show contributors how a function is added.
AFAPI array exampleFunction(const array& in, af_someenum_t option);

/// The bytes in one element of `type`.
/// \throws exception `AF_ERR_TYPE` if that is no element type.
AFAPI size_t getSizeOf(dtype type);

}  // namespace af

/// `af_print(expression)` or `af_print(expression, precision)` prints an array labelled with its source text.
/// It is a whole statement, with or without a semicolon after it.
#define af_print(...) AF_PRINT_LABELLED(__VA_ARGS__, 4, unused)
/// The helper of `af_print`, which supplies the default precision.
#define AF_PRINT_LABELLED(expression, precision, ...) af::print(#expression, expression, precision);
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::print`, with the label "No Name Array".
AFAPI af_err af_print_array(af_array in);
/// The C form of `af::print`.
AFAPI af_err af_print_array_gen(const char* label, af_array in, int precision);
/// The C form of `af::toString`. The text is to be given to `af_free_host`.
AFAPI af_err af_array_to_string(char** text, const char* label, af_array in, int precision, bool transpose);
/// The C form of `af::saveArray`.
AFAPI af_err af_save_array(int* index, const char* key, af_array in, const char* path, bool append);
/// The C form of `af::readArray`, by a number.
AFAPI af_err af_read_array_index(af_array* out, const char* path, unsigned index);
/// The C form of `af::readArray`, by a key.
AFAPI af_err af_read_array_key(af_array* out, const char* path, const char* key);
/// The C form of `af::readArrayCheck`.
AFAPI af_err af_read_array_key_check(int* index, const char* path, const char* key);
/// The C form of `af::exampleFunction`.
AFAPI af_err af_example_function(af_array* out, af_array in, af_someenum_t option);
/// The C form of `af::getSizeOf`.
AFAPI af_err af_get_size_of(size_t* bytes, af_dtype type);

/// The version of the ArrayFire interface: 3, 10 and 0.
AFAPI af_err af_get_version(int* major, int* minor, int* patch);
/// "ArrayFuse" and its own version, in static storage.
AFAPI const char* af_get_revision(void);
/// Sets whether errors from now on carry a stack trace, in every thread. At first they do.
AFAPI af_err af_set_enable_stacktrace(int is_enabled);

#ifdef __cplusplus
}
#endif
