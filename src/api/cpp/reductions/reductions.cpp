#include <af/algorithm.h>
#include <af/arith.h>
#include <af/data.h>

#include <limits>
#include <optional>

#include "api/cpp/reductions/folds.h"
#include "array/storage.h"
#include "runtime/device_manager.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

constexpr std::int64_t kLargestU32 = std::numeric_limits<std::uint32_t>::max();

/// What a reduction covers.
struct Extent {
  std::optional<Axes> axes;  ///< Nothing for all elements.
  bool is_default = false;   ///< Whether the caller named no dimension.
};
constexpr Extent kAll;

Extent along(const char* function, const array& in, dim_t dim) {
  return {Axes().set(axis_or_first(function, dim, node_of(in)->shape)), dim == -1};
}

Extent along(const char* function, const array& in, std::span<const int> dims) {
  return {checked_axes(function, dims, node_of(in)->shape)};
}

/// \param terms `in`, converted to the type of the result.
/// \param of_nothing The result of no terms, if the fold has one.
NodePtr fold(Fold fold, const array& in, const NodePtr& terms, Extent extent,
             std::optional<int> of_nothing = 0) {
  const auto& [axes, is_default] = extent;
  if (!in.isempty()) return axes ? graph::reduce(fold, terms, *axes) : graph::reduce_all(fold, terms);
  const Shape& given = node_of(in)->shape;
  const Shape result = axes ? given.without(*axes) : Shape();
  const bool keeps_dims = given.has_declared_rank() && result.elements() == 0;
  if (!keeps_dims && (!of_nothing || (is_default && is_null(given)))) return graph::empty(terms->type, given);
  return graph::constant(&active_device(), terms->type, result, of_nothing.value_or(0));
}

array sum_over(const array& in, Extent extent) {
  return wrap(fold(Fold::Sum, in, graph::cast(values_of(in), sum_type(in.type())), extent));
}

array all_over(const array& in, Extent extent) {
  return wrap(fold(Fold::Min, in, graph::nonzero(node_of(in)), extent, 1));
}

array any_over(const array& in, Extent extent) {
  return wrap(fold(Fold::Max, in, graph::nonzero(node_of(in)), extent));
}

array product_over(const array& in, Extent extent) {
  return in.isbool()
             ? all_over(in, extent)
             : wrap(fold(Fold::Product, in, graph::cast(node_of(in), sum_type(in.type())), extent, 1));
}

array count_over(const array& in, Extent extent) {
  const std::int64_t terms =
      extent.axes ? node_of(in)->shape.without(~*extent.axes).elements() : in.elements();
  if (extent.axes && terms > kLargestU32)
    fail(AF_ERR_SIZE,
         "count: a u32 cannot count the {} elements of each line; use count<long long>, or sum (in != "
         "0).as(u64)",
         terms);
  const dtype type = terms > kLargestU32 ? u64 : u32;
  return wrap(fold(Fold::Sum, in, graph::cast(graph::nonzero(node_of(in)), type), extent));
}

void locate(const char* function, Fold fold, array& values, array& positions, const NodePtr& in, int axis) {
  check_positions_fit(function, in->shape[axis]);
  auto [best, where] = graph::reduce_with_position(fold, in, axis);
  values = wrap(std::move(best));
  positions = wrap(std::move(where));
}

void check_has_extreme(const char* function, const array& in) {
  if (in.isempty()) fail(AF_ERR_ARG, "{}: the array of shape {} is empty", function, node_of(in)->shape);
}

array extreme_of_all(const char* function, Fold which, const array& in) {
  check_has_extreme(function, in);
  return wrap(fold(which, in, values_of(in), kAll));
}

array locate_in_all(const char* function, Fold fold, const array& in, unsigned* position) {
  check_pointer(function, "the output for the position", position);
  check_has_extreme(function, in);
  array best, where;
  locate(function, fold, best, where, graph::flatten(values_of(in)), 0);
  where.host(position);
  return best;
}

}  // namespace

array sum(const array& in, int dim) { return sum_over(in, along("sum", in, dim)); }
array sum(const array& in, int dim, double nan_value) {
  return sum_over(without_nan(in, nan_value), along("sum", in, {&dim, 1}));
}
array product(const array& in, int dim) { return product_over(in, along("product", in, dim)); }
array product(const array& in, int dim, double nan_value) {
  return product_over(without_nan(in, nan_value), along("product", in, {&dim, 1}));
}
array min(const array& in, int dim) {
  return wrap(fold(Fold::Min, in, values_of(in), along("min", in, dim), std::nullopt));
}
array max(const array& in, int dim) {
  return wrap(fold(Fold::Max, in, values_of(in), along("max", in, dim), std::nullopt));
}
array allTrue(const array& in, int dim) { return all_over(in, along("allTrue", in, dim)); }
array anyTrue(const array& in, int dim) { return any_over(in, along("anyTrue", in, dim)); }
array count(const array& in, int dim) { return count_over(in, along("count", in, dim)); }

template <>
array sum(const array& in, const std::vector<int>& dims) {
  return sum_over(in, along("sum", in, dims));
}
template <>
array product(const array& in, const std::vector<int>& dims) {
  return product_over(in, along("product", in, dims));
}
template <>
array min(const array& in, const std::vector<int>& dims) {
  return wrap(fold(Fold::Min, in, values_of(in), along("min", in, dims), std::nullopt));
}
template <>
array max(const array& in, const std::vector<int>& dims) {
  return wrap(fold(Fold::Max, in, values_of(in), along("max", in, dims), std::nullopt));
}
template <>
array allTrue(const array& in, const std::vector<int>& dims) {
  return all_over(in, along("allTrue", in, dims));
}
template <>
array anyTrue(const array& in, const std::vector<int>& dims) {
  return any_over(in, along("anyTrue", in, dims));
}
template <>
array count(const array& in, const std::vector<int>& dims) {
  return count_over(in, along("count", in, dims));
}

void min(array& values, array& positions, const array& in, int dim) {
  locate("min", Fold::ArgMin, values, positions, values_of(in),
         axis_or_first("min", dim, node_of(in)->shape));
}

void max(array& values, array& positions, const array& in, int dim) {
  locate("max", Fold::ArgMax, values, positions, values_of(in),
         axis_or_first("max", dim, node_of(in)->shape));
}

namespace detail {

array sumAll(const array& in) { return sum_over(in, kAll); }
array sumAll(const array& in, double nan_value) { return sumAll(without_nan(in, nan_value)); }
array productAll(const array& in) { return product_over(in, kAll); }
array productAll(const array& in, double nan_value) { return productAll(without_nan(in, nan_value)); }
array minAll(const array& in) { return extreme_of_all("min", Fold::Min, in); }
array maxAll(const array& in) { return extreme_of_all("max", Fold::Max, in); }
array minAll(const array& in, unsigned* position) { return locate_in_all("min", Fold::ArgMin, in, position); }
array maxAll(const array& in, unsigned* position) { return locate_in_all("max", Fold::ArgMax, in, position); }
array allTrueAll(const array& in) { return all_over(in, kAll); }
array anyTrueAll(const array& in) { return any_over(in, kAll); }
array countAll(const array& in) { return count_over(in, kAll); }

array widenedForSum(const array& in, dtype asked) {
  if (in.isfloating()) return widenedForMean(in, asked);
  if (!is_floating(asked) && size_of(asked) < 8) return in;
  array terms = wrap(values_of(in)).as(is_unsigned(in.type()) ? u64 : s64);
  if (!is_floating(asked) || size_of(in.type()) < 8 || in.isempty()) return terms;
  // No integer is wider. The integers' sum is exact unless it has wrapped, and the floating one tells.
  const array rounded = sumAll(terms.as(widest_real(in)));
  return select(abs(rounded) < 0x1p62, sumAll(terms).as(rounded.type()), rounded);
}

array widenedForProduct(const array& in, dtype asked) {
  if (in.isfloating()) return widenedForMean(in, asked);
  if (in.isbool()) return in;
  if (is_floating(asked)) return in.as(widest_real(in));
  return size_of(asked) < 8 ? in : in.as(is_unsigned(in.type()) ? u64 : s64);
}

void readAs(const array& result, dtype type, void* destination) {
  NodePtr node = node_of(result);
  if (is_complex(node->type) && !is_complex(type))
    node = graph::apply({Fn::Real}, real_type(node->type), node);
  download_result(graph::cast(node, type), destination);
}

}  // namespace detail
}  // namespace af
