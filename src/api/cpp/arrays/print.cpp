// Arrays as text, in ArrayFire's layout for `print`, and in a compact one for streams.
#include <af/util.h>
#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <vector>

#include "api/cpp/sparse/sparse_matrix.h"
#include "array/checks.h"
#include "array/storage.h"
#include "graph/recorder.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

constexpr int kDefaultPrecision = 4;
constexpr int kColumnsBesidesPrecision = 6;

std::string element_text(const detail::Scalar& value, int precision) {
  if (is_complex(value.type)) return fmt::format("({0:.{2}f},{1:.{2}f})", value.real, value.imag, precision);
  if (is_floating(value.type)) return fmt::format("{:.{}f}", value.real, precision);
  return is_unsigned(value.type) ? fmt::to_string(value.integer)
                                 : fmt::to_string(static_cast<long long>(value.integer));
}

std::string format(const char* function, const char* label, const array& in, int precision, bool transpose) {
  check_pointer(function, "the label", label);
  if (precision < 0)
    fail(AF_ERR_ARG, "{}: the precision must not be negative, but is {}", function, precision);
  if (const Sparse* const matrix = sparse_of(in)) {
    const auto part = [&](const char* name, const array& column) {
      return format(function, fmt::format("{}: {}", label, name).c_str(), column, precision, transpose);
    };
    return fmt::format("{}\nStorage Format : AF_STORAGE_{}\n{}\n{}{}{}", label, name_of(matrix->storage),
                       matrix->shape(), part("Values", matrix->parts.values),
                       part("RowIdx", matrix->parts.rows), part("ColIdx", matrix->parts.columns));
  }
  std::string text = fmt::format("{}\n{}\n", label, node_of(in)->shape);
  if (in.isempty()) return text + "<empty>\n";

  const HostBytes elements(graph::unfollowed(node_of(in)));
  const std::string_view bytes = elements.view();
  const Shape& dims = node_of(in)->shape;
  const Shape shown = transpose ? dims.with(0, dims[1]).with(1, dims[0]) : dims;
  const dim_t slice = dims[0] * dims[1];
  for (dim_t i = 0; i < in.elements(); ++i) {
    const dim_t at = transpose ? i / slice * slice + i % slice / shown[0] + i % shown[0] * dims[0] : i;
    const auto value = detail::Scalar::read(&bytes[at * size_of(in.type())], in.type());
    text += fmt::format("{:>{}} ", element_text(value, precision), precision + kColumnsBesidesPrecision);
    // Each dimension that ends here ends with a line break.
    dim_t block = 1;
    for (int dim = 0; dim < std::max(shown.rank(), 1) && (i + 1) % (block *= shown[dim]) == 0; ++dim)
      text += '\n';
  }
  return text;
}

/// Up to this many elements are all shown. A larger array shows only the ends of each long dimension.
constexpr dim_t kMostShownWhole = 1000;
constexpr dim_t kShownAtEachEnd = 3;

std::string compact_text(const detail::Scalar& value, int digits) {
  if (is_complex(value.type)) return fmt::format("{0:.{2}g}{1:+.{2}g}i", value.real, value.imag, digits);
  if (is_floating(value.type)) return fmt::format("{:.{}g}", value.real, digits);
  return element_text(value, 0);
}

/// Only the ends come to the host.
NodePtr ends_of(NodePtr node) {
  for (int axis = 0; axis < kMaxRank; ++axis) {
    const dim_t extent = node->shape[axis];
    if (extent <= 2 * kShownAtEachEnd) continue;
    node = graph::join(std::array{graph::slice(node, axis, 0, kShownAtEachEnd),
                                  graph::slice(node, axis, extent - kShownAtEachEnd, kShownAtEachEnd)},
                       axis);
  }
  return node;
}

/// A line for each entry.
std::string entries_text(const Sparse& matrix, int digits) {
  const dim_t count = matrix.entry_count();
  const auto shown = [&](const array& part) {
    return count > kMostShownWhole ? wrap(ends_of(node_of(part))) : part;
  };
  const Entries entries = matrix.entries();
  const std::vector<int> rows = shown(entries.rows).toVector<int>(),
                         columns = shown(entries.columns).toVector<int>();
  const dtype type = matrix.outline->type;
  std::vector<char> bytes(rows.size() * size_of(type));
  download(graph::unfollowed(node_of(shown(entries.values))), bytes.data());
  std::string text =
      fmt::format("{} {} {}, {} entries", name_of(matrix.storage), type, matrix.shape(), count);
  for (std::size_t i = 0; i < rows.size(); ++i)
    text += fmt::format("{}\n  ({}, {})  {}",
                        count > kMostShownWhole && i == kShownAtEachEnd ? "\n  ..." : "", rows[i], columns[i],
                        compact_text(detail::Scalar::read(&bytes[i * size_of(type)], type), digits));
  return text;
}

}  // namespace

void print(const char* label, const array& in) { print(label, in, kDefaultPrecision); }

void print(const char* label, const array& in, int precision) {
  std::cout << format("print", label, in, precision, true) << std::flush;
}

const char* toString(const char* label, const array& in, int precision, bool transpose) {
  return copy_to_host_string(format("toString", label, in, precision, transpose));
}

void toString(char** text, const char* label, const array& in, int precision, bool transpose) {
  check_pointer("toString", "the output", static_cast<const void*>(text));
  *text = copy_to_host_string(format("toString", label, in, precision, transpose));
}

void detail::describe(std::ostream& out, const array& in) {
  if (const Sparse* const matrix = sparse_of(in)) {
    out << entries_text(*matrix, static_cast<int>(out.precision()));
    return;
  }
  const Shape whole = node_of(in)->shape;
  const NodePtr shown = in.elements() > kMostShownWhole ? ends_of(node_of(in)) : node_of(in);
  const Shape shape = shown->shape;
  std::vector<char> bytes(shown->elements * size_of(in.type()));
  download(graph::unfollowed(shown), bytes.data());
  std::vector<std::string> cells;
  std::size_t width = 0;
  for (std::size_t at = 0; at < bytes.size(); at += size_of(in.type()))
    width = std::max(width, cells
                                .emplace_back(compact_text(Scalar::read(&bytes[at], in.type()),
                                                           static_cast<int>(out.precision())))
                                .size());

  const auto follows_gap = [&](int axis, dim_t position) {
    return shape[axis] < whole[axis] && position == kShownAtEachEnd;
  };
  const auto original = [&](int axis, dim_t position) {
    return position < kShownAtEachEnd ? position : position + whole[axis] - shape[axis];
  };
  std::string text = fmt::format("{} {}", in.type(), whole);
  for (dim_t matrix = 0; matrix < shape.elements_from(2) && !in.isempty(); ++matrix) {
    if (whole.rank() > 2) {
      text += "\n(span, span";
      dim_t rest = matrix;
      for (int axis = 2; axis < std::max(whole.public_rank(), kDim4Rank); rest /= shape[axis++])
        text += fmt::format(", {}", original(axis, rest % shape[axis]));
      text += ')';
    }
    for (dim_t row = 0; row < shape[0]; ++row) {
      text += follows_gap(0, row) ? "\n  ...\n" : "\n";
      for (dim_t column = 0; column < shape[1]; ++column)
        text += fmt::format("{}  {:>{}}", follows_gap(1, column) ? "  ..." : "",
                            cells[(matrix * shape[1] + column) * shape[0] + row], width);
    }
  }
  out << text;
}

}  // namespace af
