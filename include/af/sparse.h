/// \file
/// Sparse matrices. One is an `af::array` with the dimensions of its dense form, values of f32, f64, c32 or
/// c64, and s32 indices that count from 0. It never changes once it is made.
///
/// `af::matmul`, `af::solve`, `af::transpose`, `+ - * /`, `as`, `copy`, `eval` and printing take one. Other
/// functions throw `AF_ERR_ARG`.
/// \ingroup sparse
#pragma once

#include <af/defines.h>

#ifdef __cplusplus

namespace af {

class array;

/// A sparse matrix of `rows` x `columns` from vectors of its values and indices. It waits for the device to
/// check them.
///
/// For COO, each value has a row index and a column index. For CSR, `row_indices` instead says where each row
/// starts among the values, and then where the last ends. For CSC, `column_indices` does that for the
/// columns. Entries may come in any order, and two for one place add up.
/// \throws exception `AF_ERR_TYPE` unless the values are f32, f64, c32 or c64; `AF_ERR_ARG` for indices that
/// are not s32, or for the first one out of range; `AF_ERR_SIZE` for a part of the wrong length.
AFAPI array sparse(dim_t rows, dim_t columns, array values, array row_indices, array column_indices,
                   storage format = AF_STORAGE_CSR);

/// The same from memory that holds `entries` values of `type`. With `afDevice`, it takes the memory over as
/// the constructor of `af::array` does.
AFAPI array sparse(dim_t rows, dim_t columns, dim_t entries, const void* values, const int* row_indices,
                   const int* column_indices, dtype type = f32, storage format = AF_STORAGE_CSR,
                   source where = afHost);

/// A sparse matrix of the elements of a dense one that are not 0. COO lists them column by column.
/// \throws exception `AF_ERR_TYPE` unless it is f32, f64, c32 or c64; `AF_ERR_SIZE` for a batch; `AF_ERR_ARG`
/// for `AF_STORAGE_DENSE`.
AFAPI array sparse(array matrix, storage format = AF_STORAGE_CSR);

/// The dense form of a sparse matrix, with zeros where it has no entry.
/// \throws exception `AF_ERR_ARG` if it is dense already.
AFAPI array dense(array matrix);

/// The same matrix in another format. Either side may be `AF_STORAGE_DENSE`, and a dense `in` has the errors
/// of `af::sparse`.
AFAPI array sparseConvertTo(array in, storage format);

/// The three parts of a sparse matrix as columns, and its format.
/// \throws exception `AF_ERR_ARG` for a dense array.
AFAPI void sparseGetInfo(array& values, array& row_indices, array& column_indices, storage& format, array in);

/// The stored values, as a column.
/// \throws exception `AF_ERR_ARG` for a dense array.
AFAPI array sparseGetValues(array in);

/// The row of each value as an s32 column, or for CSR, where each row starts and the last ends.
/// \throws exception `AF_ERR_ARG` for a dense array.
AFAPI array sparseGetRowIdx(array in);

/// The column of each value as an s32 column, or for CSC, where each column starts and the last ends.
/// \throws exception `AF_ERR_ARG` for a dense array.
AFAPI array sparseGetColIdx(array in);

/// The number of stored entries, of which some may be 0.
/// \throws exception `AF_ERR_ARG` for a dense array.
AFAPI dim_t sparseGetNNZ(array in);

/// The format of a sparse matrix.
/// \throws exception `AF_ERR_ARG` for a dense array.
AFAPI storage sparseGetStorage(array in);

namespace arrayfuse {
/// Reads a Matrix Market file, which may be compressed with gzip or bzip2. A coordinate file gives a CSR
/// matrix, and an array file a dense one.
/// \param type f32, f64, c32 or c64 (`AF_ERR_TYPE`). A complex file gives the complex type of that precision.
/// \throws exception `AF_ERR_RUNTIME` if the file cannot be read, or with the line at which it is malformed.
AF_ADDITION array loadMatrixMarket(const char* file, dtype type = f64);

/// Writes a Matrix Market file: a coordinate file for a sparse matrix, and an array file for a dense one.
/// \param qualifiers Words for the file's first line, such as "pattern symmetric". By default the field
/// follows the matrix's type, and the symmetry is general.
/// \throws exception `AF_ERR_ARG` that names an element that does not fit the qualifiers; `AF_ERR_SIZE` for a
/// batch; `AF_ERR_RUNTIME` if the file cannot be written.
AF_ADDITION void saveMatrixMarket(const char* file, const array& matrix, const char* qualifiers = "");
}  // namespace arrayfuse

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::sparse`, from arrays of values and indices.
AFAPI af_err af_create_sparse_array(af_array* out, dim_t rows, dim_t columns, af_array values,
                                    af_array row_indices, af_array column_indices, af_storage format);
/// The C form of `af::sparse`, from memory.
AFAPI af_err af_create_sparse_array_from_ptr(af_array* out, dim_t rows, dim_t columns, dim_t entries,
                                             const void* values, const int* row_indices,
                                             const int* column_indices, af_dtype type, af_storage format,
                                             af_source where);
/// The C form of `af::sparse`, from a dense matrix.
AFAPI af_err af_create_sparse_array_from_dense(af_array* out, af_array matrix, af_storage format);
/// The C form of `af::sparseConvertTo`.
AFAPI af_err af_sparse_convert_to(af_array* out, af_array in, af_storage format);
/// The C form of `af::dense`.
AFAPI af_err af_sparse_to_dense(af_array* out, af_array in);
/// The C form of `af::sparseGetInfo`. Any output may be null.
AFAPI af_err af_sparse_get_info(af_array* values, af_array* row_indices, af_array* column_indices,
                                af_storage* format, af_array in);
/// The C form of `af::sparseGetValues`.
AFAPI af_err af_sparse_get_values(af_array* out, af_array in);
/// The C form of `af::sparseGetRowIdx`.
AFAPI af_err af_sparse_get_row_idx(af_array* out, af_array in);
/// The C form of `af::sparseGetColIdx`.
AFAPI af_err af_sparse_get_col_idx(af_array* out, af_array in);
/// The C form of `af::sparseGetNNZ`.
AFAPI af_err af_sparse_get_nnz(dim_t* entries, af_array in);
/// The C form of `af::sparseGetStorage`.
AFAPI af_err af_sparse_get_storage(af_storage* format, af_array in);

#ifdef __cplusplus
}
#endif
