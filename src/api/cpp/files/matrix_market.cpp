// Between arrays and Matrix Market files. Values are converted on the host, as a device may lack f64.
#include "io/matrix_market.h"

#include <af/sparse.h>

#include "api/cpp/elementwise/floating.h"
#include "api/cpp/files/with_file.h"
#include "api/cpp/sparse/sparse_matrix.h"
#include "runtime/device_manager.h"

namespace af {

using namespace fuse;
using namespace fuse::api;
using Field = io::MarketMatrix::Field;

namespace {

array uploaded(const void* data, const dim4& dims, dtype type) {
  return dims.elements() == 0 ? wrap(graph::empty(type, Shape(dims[0], dims[1])))
                              : detail::fromMemory(dims, type, data, afHost);
}

array values_as(dtype type, const dim4& dims, const std::vector<std::complex<double>>& values) {
  array made;
  with_parts_of(type, [&]<typename T, int kParts> {
    std::vector<T> parts;
    parts.reserve(values.size() * kParts);
    for (const std::complex<double>& value : values) {
      parts.push_back(static_cast<T>(value.real()));
      if (kParts == 2) parts.push_back(static_cast<T>(value.imag()));
    }
    made = uploaded(parts.data(), dims, type);
  });
  return made;
}

std::vector<std::complex<double>> host_values(const array& in) {
  std::vector<char> bytes(in.bytes());
  if (!bytes.empty()) in.host(bytes.data());
  const dtype type = in.type();
  std::vector<std::complex<double>> values;
  values.reserve(in.elements());
  for (std::size_t at = 0; at < bytes.size(); at += size_of(type)) {
    const auto value = detail::Scalar::read(&bytes[at], type);
    values.emplace_back(value.real, value.imag);
  }
  return values;
}

io::MarketMatrix on_host(const array& in) {
  const Field real_field = in.isfloating() ? Field::Real : Field::Integer;
  io::MarketMatrix matrix{
      in.iscomplex() ? Field::Complex : real_field, in.issparse(), in.dims(0), in.dims(1), {}, {}, {}};
  if (const Sparse* const given = sparse_of(in)) {
    const Entries tidy =
        sparse_of(assemble(given->device(), given->shape(), AF_STORAGE_COO, given->entries()))->parts;
    matrix.row_indices = tidy.rows.toVector<int>();
    matrix.column_indices = tidy.columns.toVector<int>();
    matrix.values = host_values(tidy.values);
  } else {
    matrix.values = host_values(in);
  }
  return matrix;
}

}  // namespace

template <>
array arrayfuse::loadMatrixMarket(const char* file, dtype type) {
  check_floating("loadMatrixMarket", "the type", checked_type("loadMatrixMarket", type));
  return with_file("loadMatrixMarket", "read", file, [&] {
    const io::MarketMatrix matrix = io::read_matrix_market(io::File::to_read(file));
    if (matrix.field == Field::Complex) type = complex_type(type);
    if (!matrix.is_sparse) return values_as(type, {matrix.rows, matrix.columns}, matrix.values);
    const dim_t count = std::ssize(matrix.values);
    return assemble(
        active_device(), Shape(matrix.rows, matrix.columns), AF_STORAGE_CSR,
        {uploaded(matrix.row_indices.data(), count, s32), uploaded(matrix.column_indices.data(), count, s32),
         values_as(type, count, matrix.values)});
  });
}

template <>
void arrayfuse::saveMatrixMarket(const char* file, const array& matrix, const char* qualifiers) {
  check_pointer("saveMatrixMarket", "the qualifiers", qualifiers);
  if (const Shape shape = outline_of(matrix)->shape; shape.rank() > 2)
    fail(AF_ERR_SIZE, "saveMatrixMarket: needs one matrix, but the shape is {}", shape);
  with_file("saveMatrixMarket", "write", file, [&] {
    io::replace_file(file, [&](const io::File& to) {
      io::TextWriter writer(to, file);
      io::write_matrix_market(writer, on_host(matrix), qualifiers, matrix.issingle());
      writer.finish();
    });
  });
}

}  // namespace af
