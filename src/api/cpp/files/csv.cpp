#include "io/csv.h"

#include "api/cpp/files/transfer.h"
#include "api/cpp/files/with_file.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

void check_marks(const char* function, char separator, char decimal) {
  if (std::string_view("\t;,| ").find(separator) == std::string_view::npos)
    fail(AF_ERR_ARG, "{}: the separator must be a tab, ';', ',', '|' or ' ', but has the code {}", function,
         static_cast<int>(separator));
  if (decimal != '.' && decimal != ',')
    fail(AF_ERR_ARG, "{}: the decimal mark must be '.' or ',', but has the code {}", function,
         static_cast<int>(decimal));
}

void check_options(const char* function, const CsvOptions& options) {
  const dtype type = checked_type(function, options.type);
  if (type != f32 && type != f64 && type != s32 && type != s64)
    fail(AF_ERR_TYPE, "{}: the type must be f32, f64, s32 or s64, but is {}; convert it afterwards", function,
         type);
  check_marks(function, options.separator != 0 ? options.separator : ',',
              options.decimal != 0 ? options.decimal : '.');
  for (const int column : options.columns)
    if (column < 0) fail(AF_ERR_ARG, "{}: columns are numbered from 0, but one is {}", function, column);
}

}  // namespace

template <>
array arrayfuse::loadCsv(const char* path, const CsvOptions& options) {
  check_options("loadCsv", options);
  return with_file("loadCsv", "read", path, [&] {
    const io::File file = io::File::to_read(path);
    const io::CsvForm form = io::find_csv_form(file, options);
    const io::Entry table{.key = {},
                          .type = options.type,
                          .shape = Shape(form.rows, std::ssize(form.columns)),
                          .row_major = true,
                          .is_sequential = true};
    io::CsvNumbers numbers(file, options, form);
    const NodePtr values = read_in_pieces(
        table, {table.shape}, [&](const io::Box& box, char* to) { numbers.read(box.shape.elements(), to); });
    numbers.finish();
    return wrap(values);
  });
}

template <>
std::vector<std::string> arrayfuse::csvColumnNames(const char* path, const CsvOptions& options) {
  check_options("csvColumnNames", options);
  return with_file("csvColumnNames", "read", path,
                   [&] { return io::find_csv_form(io::File::to_read(path), options).names; });
}

template <>
void arrayfuse::saveCsv(const char* path, const array& table, const std::vector<std::string>& names,
                        char separator, char decimal) {
  const Shape shape = node_of(table)->shape;
  if (shape.rank() > 2 || (table.isempty() && names.empty()))
    fail(AF_ERR_SIZE, "saveCsv: needs one matrix with elements or names, but the shape is {}", shape);
  if (!names.empty() && std::ssize(names) != shape[1])
    fail(AF_ERR_SIZE, "saveCsv: there are {} names for {} columns", names.size(), shape[1]);
  if (table.iscomplex())
    fail(AF_ERR_TYPE, "saveCsv: needs a real array, but got {}; save join(1, real(a), imag(a))",
         table.type());
  check_marks("saveCsv", separator, decimal);
  if (separator == decimal)
    fail(AF_ERR_ARG, "saveCsv: a comma cannot be both the separator and the decimal mark; separate with ';'");
  Staging staging;
  const array numbers = is_half(table.type()) && !table.isempty() ? table.as(f32) : table;
  const io::Outgoing values = outgoing("", node_of(numbers), staging);
  with_file("saveCsv", "write", path, [&] {
    io::replace_file(path, [&](const io::File& file) {
      io::TextWriter writer(file, path);
      io::write_csv(writer, io::with_plain_booleans(values), names, separator, decimal);
      writer.finish();
    });
  });
}

}  // namespace af
