#include "api/cpp/linear_algebra/matrices.h"

#include <limits>
#include <optional>

#include "api/cpp/linear_algebra/attention.h"
#include "array/checks.h"
#include "array/evaluation.h"

namespace fuse::api {
namespace {

using backend::Matrices;
using backend::Product;
using backend::Products;

constexpr std::int64_t kLargestInt = std::numeric_limits<int>::max();

int checked_int(const char* function, const Shape& shape, std::int64_t extent) {
  if (extent > kLargestInt)
    fail(AF_ERR_SIZE,
         "{}: the shape {} is too large, as rows, columns and matrices are counted to {}; work on parts of "
         "the array",
         function, shape, kLargestInt);
  return static_cast<int>(extent);
}

/// Where a value's elements, or their conjugates, lie.
struct Layout {
  Stored storage;
  bool conjugated = false;
};

Layout evaluated(const NodePtr& node) { return {*dense_and_aligned(evaluate_dense(node))->stored()}; }

/// Looks through pending operations that only rename elements.
/// \param is_needed Whether all elements of `node` will be read, so that evaluating it wastes nothing.
std::optional<Layout> find_layout(const NodePtr& node, bool is_needed);

std::optional<Layout> find_reshaped_layout(const NodePtr& input, const Shape& shape, bool is_needed) {
  const auto with_strides = [](Layout layout, const PerAxis& strides) {
    layout.storage.strides = strides;
    return layout;
  };
  if (const std::optional<Layout> found = find_layout(input, false))
    if (const std::optional<PerAxis> strides =
            graph::reshaped_strides(found->storage.strides, input->shape, shape))
      return with_strides(*found, *strides);
  if (!is_needed) return std::nullopt;
  // Copying in the input's own shape takes no division for each element.
  return with_strides(evaluated(input), shape.dense_strides());
}

std::optional<Layout> find_layout(const NodePtr& node, bool is_needed) {
  std::unique_lock lock(graph_mutex());
  const Operation operation = node->operation();
  const NodePtr input = node->inputs().empty() ? nullptr : node->inputs()[0];
  lock.unlock();
  if (const auto* storage = std::get_if<Stored>(&operation)) return Layout{*storage};
  if (std::holds_alternative<Alias>(operation)) return Layout{*input->stored()};

  std::optional<Layout> found;
  if (const auto* map = std::get_if<View>(&operation)) {
    if (map->border == View().border && std::ranges::min(map->step) >= 0)
      found = find_layout(input, is_needed && node->elements >= input->elements);
    if (found) found->storage = graph::layout_of(found->storage, node->shape, *map);
  } else if (const auto* call = std::get_if<Elementwise>(&operation);
             call != nullptr && call->fn == Fn::Conjugate) {
    found = find_layout(input, false);
    if (found) found->conjugated = !found->conjugated;
  } else if (std::holds_alternative<Reshape>(operation)) {
    return find_reshaped_layout(input, node->shape, is_needed);
  }
  if (!found && is_needed) return evaluated(node);
  return found;
}

/// The distance between lines along `axis`, if each is consecutive and they do not overlap.
std::optional<int> leading_extent(const Shape& shape, const PerAxis& strides, int axis) {
  const std::int64_t leading = shape[1 - axis] == 1 ? shape[axis] : strides[1 - axis];
  if ((shape[axis] != 1 && strides[axis] != 1) || leading < shape[axis] || leading > kLargestInt)
    return std::nullopt;
  return static_cast<int>(leading);
}

/// Sets the form and the leading extent, if any describe `layout`.
bool fit(Matrices& matrices, const Shape& shape, const Layout& layout) {
  const std::optional<int> by_columns =
      layout.conjugated ? std::nullopt : leading_extent(shape, layout.storage.strides, 0);
  const std::optional<int> by_rows = leading_extent(shape, layout.storage.strides, 1);
  const Matrices::Form turned = layout.conjugated ? Matrices::Adjoint : Matrices::Transposed;
  matrices.form = by_columns ? Matrices::Plain : turned;
  matrices.leading = by_columns.value_or(by_rows.value_or(0));
  return by_columns || by_rows;
}

/// One matrix times a batch that lies side by side is one wider product.
void join_batch(Product& job) {
  const std::int64_t columns = std::int64_t{job.c.columns} * job.c.count;
  const auto lies_side_by_side = [](const Matrices& batch) {
    return batch.form == Matrices::Plain && batch.stride == std::int64_t{batch.leading} * batch.columns;
  };
  if (job.a.stride != 0 || !lies_side_by_side(job.b) || !lies_side_by_side(job.c) || columns > kLargestInt)
    return;
  job.b.columns = job.c.columns = static_cast<int>(columns);
  job.a.count = job.b.count = job.c.count = 1;
}

/// A row times a matrix becomes a matrix times a column, for which libraries have a faster routine.
void turn_row(Product& job) {
  if (job.c.rows != 1 || job.c.leading != 1 || job.a.form == Matrices::Adjoint ||
      job.b.form == Matrices::Adjoint)
    return;
  std::swap(job.a, job.b);
  for (Matrices* const operand : {&job.a, &job.b}) {
    std::swap(operand->rows, operand->columns);
    operand->form = operand->form == Matrices::Plain ? Matrices::Transposed : Matrices::Plain;
  }
  std::swap(job.c.rows, job.c.columns);
  job.c.leading = job.c.rows;
}

/// The neighbouring batch axes with the most matrices, among those that one stride steps through in each
/// operand.
Axes longest_run(const Shape& shape, const std::array<Operand, 3>& operands) {
  Axes longest, run;
  for (int axis = 2, previous = 2; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    const auto follows_on = [&](const Operand& operand) {
      return operand.stride(axis) == operand.stride(previous) * shape[previous];
    };
    if (!std::ranges::all_of(operands, follows_on)) run.reset();
    run.set(previous = axis);
    if (shape.without(run).elements() < shape.without(longest).elements()) longest = run;
  }
  return longest;
}

/// One call takes the longest run of the batch, and there is such a call for each position on the other axes.
void run_products(const char* function, Device& device, const Shape& shape,
                  const std::array<Operand, 3>& operands, Product job) {
  const Axes within = longest_run(shape, operands);
  const Shape turns = shape.without(within), matrices = shape.without(~within);
  const int along = std::max(matrices.first_axis(), 2),
            count = checked_int(function, shape, matrices.elements());
  for (std::int64_t turn = 0; turn < turns.elements_from(2); ++turn) {
    const auto part = [&](const Operand& operand) {
      std::int64_t offset = 0, rest = turn;
      for (int axis = 2; rest > 0; rest /= turns[axis++]) offset += rest % turns[axis] * operand.stride(axis);
      return operand.run(along, count, offset);
    };
    job.a = part(operands[0]);
    job.b = part(operands[1]);
    job.c = part(operands[2]);
    join_batch(job);
    turn_row(job);
    run(device, &Products::multiply, job);
  }
}

}  // namespace

void check_alike(const char* function, const Node& a, const Node& b) {
  check_same_device(function, a, b);
  if (a.type != b.type)
    fail(AF_ERR_DIFF_TYPE, "{}: the operands must have one type, but are {} and {}; convert one with as",
         function, a.type, b.type);
}

NodePtr dense_and_aligned(const NodePtr& in, int alignment) {
  const NodePtr stored = dense(in);
  return address_of(*stored) % alignment == 0 ? stored : writable_copy(stored);
}

void check_countable(const char* function, const Shape& shape) {
  for (const std::int64_t extent : {shape[0], shape[1], shape.elements_from(2)})
    checked_int(function, shape, extent);
}

Matrices matrices_in(const NodePtr& dense) {
  const Shape& shape = dense->shape;
  const auto rows = static_cast<int>(shape[0]), columns = static_cast<int>(shape[1]);
  const std::int64_t size = shape[0] * shape[1];
  return {data_of(dense), dense->type, rows, columns, static_cast<int>(dense->elements / size), rows, size};
}

Operand::Operand(const char* function, const NodePtr& node) {
  const Shape& shape = node->shape;
  first_ = {nullptr, node->type, checked_int(function, shape, shape[0]),
            checked_int(function, shape, shape[1])};
  std::optional<Layout> layout = find_layout(node, true);
  if (!layout || !fit(first_, shape, *layout) || std::ranges::min(layout->storage.strides) < 0 ||
      layout->storage.buffer->address() % size_of(node->type) != 0) {
    layout = evaluated(node);
    fit(first_, shape, *layout);
  }
  storage_ = std::move(layout->storage);
}

Matrices Operand::run(int axis, int count, std::int64_t offset) const {
  Matrices batch = first_;
  batch.data = std::bit_cast<void*>(storage_.buffer->ordered_address() +
                                    (storage_.offset + offset) * size_of(batch.type));
  batch.count = count;
  batch.stride = stride(axis);
  return batch;
}

NodePtr multiply(const char* function, const NodePtr& a, const NodePtr& b) {
  const Shape shape = checked_shape(function, broadcast_shape(a->shape.with(1, 1), b->shape.with(0, 1)));
  Device& device = *a->device;
  const auto* const products = vendor_calls<Products>(device);
  if (products == nullptr) fail_not_built(function, device, Products::kFamily);
  const af_dtype result = product_type(a->type),
                 type = products->takes_half() ? result : at_least_single(result);
  const int math_mode = device.blas_math_mode;
  const auto run_blas = [function, math_mode](Routine::Nodes in, Routine::Nodes out) {
    run_products(function, *out[0]->device, out[0]->shape,
                 {Operand(function, in[0]), Operand(function, in[1]), Operand(function, out[0])},
                 {.a = {}, .b = {}, .c = {}, .alpha = 1, .beta = 0, .math_mode = math_mode});
  };
  for (const std::int64_t extent : {shape[0], shape[1], a->shape[1], shape.elements_from(2)})
    checked_int(function, a->shape, extent);
  if (NodePtr fused = math_mode == 0 ? product_with_softmax(a, b, shape) : nullptr) return fused;
  return graph::cast(graph::product({"matmul", {{type, shape}}, run_blas, true}, graph::cast(a, type),
                                    graph::cast(b, type), math_mode != 0),
                     result);
}

void multiply_into(const char* function, const NodePtr& destination, const NodePtr& a, const NodePtr& b,
                   int math_mode, bool adds) {
  run_products(function, *destination->device, destination->shape,
               {Operand(function, a), Operand(function, b), Operand(function, destination)},
               {.a = {}, .b = {}, .c = {}, .alpha = 1, .beta = adds ? 1.0 : 0.0, .math_mode = math_mode});
}

}  // namespace fuse::api
