#include "api/cpp/signal/long_feedback.h"

#include <algorithm>
#include <limits>

#include "api/cpp/elementwise/floating.h"
#include "array/calls.h"
#include "kernels/iir.h"

namespace fuse::api {
namespace {

/// How many real numbers a filter's state has.
std::int64_t state_size(const Node& y, std::int64_t order) { return is_complex(y.type) ? 2 * order : order; }

/// A GPU needs many threads. On a CPU, the longer a chunk is, the more filters fall quiet within it, and the
/// less the scan costs. Powers of two would have the chunks evict each other from the cache.
std::int64_t chunk_length(const Node& y, std::int64_t order) {
  constexpr std::int64_t kShortest = 250, kUnit = 1000, kMostUnits = 15, kChunksWanted = 128;
  const std::int64_t least =
      y.device->target.has_teams()
          ? std::max(kShortest, 4 * order)
          : std::max(kShortest * state_size(y, order),
                     kUnit * std::clamp<std::int64_t>(y.shape[0] / kChunksWanted / kUnit, 1, kMostUnits));
  return (least + order - 1) / order * order;
}

template <typename T, int kParts, int kChunksPerItem>
void run_in_chunks(const NodePtr& a, const NodePtr& y) {
  constexpr int kVariant = kParts + 2 * (kChunksPerItem - 1);
  constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  Device& device = *y->device;
  const std::int64_t order = a->shape[0] - 1, size = order * kParts, chunk = chunk_length(*y, order);
  const std::int64_t length = y->shape[0], columns = y->elements / length, units = columns * size;
  const std::int64_t items = (length - 1) / (chunk * kChunksPerItem) + 1, chunks = items * kChunksPerItem;
  const std::int64_t chunk_states = columns * chunks;

  const backend::Workspace workspace = workspace_on(device);
  const std::int64_t room = chunk_states + units + kernels::iir_kernels<T, kVariant>::kInterleaved;
  T *table = workspace.scratch<T>(room * size * 2), *doubled = workspace.scratch<T>(room * size * 2);
  T *const loudness = workspace.scratch<T>(units), *const coefficients = data_of<T>(a),
           *const signals = data_of<T>(y);
  auto* const methods = workspace.scratch<std::uint32_t>(columns);

  const double item_cost = 4.0 * static_cast<double>(chunk * size) * kParts * kChunksPerItem;
  kernels::find_responses<T, kVariant>(device, {(units - 1) / kChunksPerItem + 1, item_cost}, units,
                                       chunk_states, chunk, order, std::numeric_limits<T>::min(),
                                       coefficients, table, loudness);
  kernels::choose_methods<T, kVariant>(device, {columns, 4.0 * static_cast<double>(size)}, size, kEpsilon,
                                       loudness, methods);
  kernels::find_ends<T, kVariant>(device, {columns * items, item_cost}, length, chunk, items, order,
                                  coefficients, methods, signals, table);
  for (std::int64_t span = 1; span < chunks; span *= 2) {
    const std::int64_t states = 2 * span < chunks ? chunk_states + units : chunk_states;
    kernels::double_spans<T, kVariant>(device, {states * size, 40.0 * static_cast<double>(size)}, states,
                                       chunk_states, chunks, span, size, kEpsilon, methods, table, doubled);
    std::swap(table, doubled);
  }
  kernels::run_chunks<T, kVariant>(device, {columns * items, item_cost}, length, chunk, items, order,
                                   coefficients, methods, signals, table);
}

}  // namespace

bool suits_chunks(const Node& y, std::int64_t order) {
  // Each number of the state costs the work of one more chunk, which a CPU has no threads to spare for, and
  // the memory of one more state.
  constexpr std::int64_t kFewestChunks = 16;
  const std::int64_t size = state_size(y, order), needed = y.device->target.has_teams() ? size / 8 : size * 8;
  return y.shape[0] / chunk_length(y, order) >= std::max(kFewestChunks, needed);
}

void feed_back_in_chunks(const NodePtr& a, const NodePtr& y) {
  with_parts_of(y->type, [&]<typename T, int kParts> {
    if (y->device->target.has_teams())
      run_in_chunks<T, kParts, 1>(a, y);
    else
      run_in_chunks<T, kParts, 8 / kParts>(a, y);
  });
}

}  // namespace fuse::api
