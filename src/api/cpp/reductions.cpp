#include <af/algorithm.h>
#include <af/statistics.h>

#include <limits>
#include <optional>

#include "api/cpp/folds.h"
#include "api/cpp/storage.h"
#include "runtime/device_manager.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

constexpr std::int64_t kLargestU32 = std::numeric_limits<std::uint32_t>::max();

/// The axis to reduce along, or nothing for all elements.
using Extent = std::optional<int>;
constexpr Extent kAll;

Extent along(const char* function, const array& in, dim_t dim) {
  return axis_or_first(function, dim, node_of(in)->shape);
}

/// \param terms `in`, converted to the type of the result.
/// \param if_empty The result over all of no elements.
NodePtr fold(Fold fold, const array& in, const NodePtr& terms, Extent extent, int if_empty = 0) {
  if (!in.isempty()) return extent ? graph::reduce(fold, terms, *extent) : graph::reduce_all(fold, terms);
  return extent ? graph::empty(terms->type, node_of(in)->shape)
                : graph::constant(&active_device(), terms->type, Shape(), if_empty);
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
  if (extent && in.dims(*extent) > kLargestU32)
    fail(AF_ERR_SIZE,
         "count: a u32 cannot count the {} elements along dimension {}; use count<long long>, or sum (in != "
         "0).as(u64)",
         in.dims(*extent), *extent);
  const dtype type = !extent && in.elements() > kLargestU32 ? u64 : u32;
  return wrap(fold(Fold::Sum, in, graph::cast(graph::nonzero(node_of(in)), type), extent));
}

array mean_over(const array& in, Extent extent) {
  const dtype wide = size_of(in.type()) == 8 ? f64 : f32;
  const dtype type = in.isfloating() ? in.type() : wide;
  const NodePtr total = fold(Fold::Sum, in, graph::cast(node_of(in), sum_type(type)), extent);
  if (in.isempty()) return wrap(total->elements == 0 ? graph::empty(type, total->shape) : total);
  const NodePtr mean =
      graph::apply(Fn::Div, total, number_like(total, extent ? in.dims(*extent) : in.elements()));
  return wrap(extent ? graph::cast(mean, type) : mean);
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
  return sum_over(without_nan(in, nan_value), checked_axis("sum", dim));
}
array product(const array& in, int dim) { return product_over(in, along("product", in, dim)); }
array product(const array& in, int dim, double nan_value) {
  return product_over(without_nan(in, nan_value), checked_axis("product", dim));
}
array min(const array& in, int dim) {
  return wrap(fold(Fold::Min, in, values_of(in), along("min", in, dim)));
}
array max(const array& in, int dim) {
  return wrap(fold(Fold::Max, in, values_of(in), along("max", in, dim)));
}
array allTrue(const array& in, int dim) { return all_over(in, along("allTrue", in, dim)); }
array anyTrue(const array& in, int dim) { return any_over(in, along("anyTrue", in, dim)); }
array count(const array& in, int dim) { return count_over(in, along("count", in, dim)); }
array mean(const array& in, dim_t dim) { return mean_over(in, along("mean", in, dim)); }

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
array meanAll(const array& in) { return mean_over(in, kAll); }

void readAs(const array& result, dtype type, void* destination) {
  NodePtr node = node_of(result);
  if (is_complex(node->type) && !is_complex(type))
    node = graph::apply({Fn::Real}, real_type(node->type), node);
  download(graph::cast(node, type), destination);
}

}  // namespace detail
}  // namespace af
