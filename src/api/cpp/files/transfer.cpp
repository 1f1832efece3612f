// A file is read straight into an array that lies in the host's memory, and written straight from it. Any
// other device gets a copy of each piece, and transposes that itself.
#include "api/cpp/files/transfer.h"

#include <bit>
#include <exception>
#include <mutex>
#include <ranges>

#include "array/evaluation.h"
#include "array/storage.h"
#include "graph/recorder.h"
#include "io/strided_copy.h"
#include "runtime/device_manager.h"

namespace fuse::api {
namespace {

/// Pieces that are on their way take at most this share of the array's size, or else there is only one.
constexpr std::int64_t kArrayToPieces = 6;

bool is_host(const Device& device) { return device.backend == AF_BACKEND_CPU; }

char* host_address(const Node& node) { return std::bit_cast<char*>(address_of(node)); }

std::int64_t offset_of(const Node& node, const io::Box& box) {
  std::int64_t elements = 0;
  for (int axis = 0; axis < kMaxRank; ++axis) elements += box.first[axis] * node.stored()->strides[axis];
  return elements * size_of(node.type);
}

/// Whether the box has no gaps in `node`, and is in the file's order there.
bool lies_as_in_file(const Node& node, const io::Box& box, bool row_major) {
  const PerAxis in_file = io::strides_of(box.shape, row_major);
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (box.shape[axis] != 1 && in_file[axis] != node.stored()->strides[axis]) return false;
  return true;
}

/// Row-major order is column-major order with the dimensions reversed.
NodePtr reversed_if(bool row_major, const NodePtr& in) {
  return row_major ? graph::permute(in, std::array{7, 6, 5, 4, 3, 2, 1, 0}) : in;
}

/// A piece of `part` as a box of the whole entry.
io::Box within(const io::Box& part, io::Box piece) {
  for (int axis = 0; axis < kMaxRank; ++axis)
    piece.first[axis] = part.first[axis] + piece.first[axis] * part.step[axis];
  piece.step = part.step;
  return piece;
}

void read_on_host(const Node& whole, const io::Entry& entry, const io::Box& part, const ReadBox& read) {
  const io::Pieces pieces(entry, part.shape);
  char* const start = host_address(whole);
  std::mutex mutex;
  std::int64_t next = 0;
  std::exception_ptr failure;
  const auto read_next = [&](Staging& staging) {
    std::unique_lock turn(mutex);
    if (next == pieces.count() || failure) return false;
    const io::Box piece = pieces[next++];
    if (!entry.is_sequential) turn.unlock();
    try {
      char* const place = start + offset_of(whole, piece);
      char* const bytes =
          lies_as_in_file(whole, piece, entry.row_major) ? place : staging.at_least(pieces.bytes());
      read(within(part, piece), bytes);
      if (turn) turn.unlock();
      if (bytes != place)
        io::strided_copy(piece.shape, size_of(entry.type), bytes,
                         io::strides_of(piece.shape, entry.row_major), place, whole.stored()->strides);
    } catch (...) {
      if (!turn) turn.lock();
      if (!failure) failure = std::current_exception();
    }
    return true;
  };
  backend::Device& driver = *whole.device->driver;
  const auto workers = std::clamp<std::int64_t>(pieces.count() / kArrayToPieces, 1,
                                                driver.workers_for(static_cast<double>(whole.elements)));
  driver.run_workers(static_cast<int>(workers), [&](int) {
    for (Staging staging; read_next(staging);) continue;
  });
  if (failure) std::rethrow_exception(failure);
}

Device& device_for(af_dtype type) {
  Device& device = active_device();
  graph::check_supported(device, type);
  release_pinned_memory();
  return device;
}

NodePtr read_and_upload(Device& device, const io::Entry& entry, const io::Box& part, const ReadBox& read) {
  const io::Pieces pieces(entry, part.shape);
  Staging staging;
  char* const bytes = staging.at_least(pieces.bytes());
  // Most small arrays so need no kernel.
  if (pieces.count() == 1 && (!entry.row_major || part.shape.is_vector())) {
    read(part, bytes);
    return upload(device, entry.type, part.shape, bytes);
  }
  NodePtr whole = uninitialised(device, entry.type, part.shape);
  for (std::int64_t number = 0; number < pieces.count(); ++number) {
    read(within(part, pieces[number]), bytes);
    fill_box(whole, pieces[number], entry.row_major, bytes);
  }
  return whole;
}

/// Copies a `shape` of the elements of `node`. Each worker takes a share of its longest axis.
void copy_side_by_side(const Node& node, const Shape& shape, const char* from, char* to,
                       const PerAxis& to_strides) {
  const int axis = std::ranges::max(std::views::iota(0, kMaxRank), {}, [&](int each) { return shape[each]; });
  const PerAxis& from_strides = node.stored()->strides;
  const int size = size_of(node.type);
  backend::Device& driver = *node.device->driver;
  const auto workers =
      std::min<std::int64_t>(shape[axis], driver.workers_for(static_cast<double>(shape.elements())));
  driver.run_workers(static_cast<int>(workers), [&](int worker) {
    const std::int64_t first = shape[axis] * worker / workers, end = shape[axis] * (worker + 1) / workers;
    io::strided_copy(shape.with(axis, end - first), size, from + first * from_strides[axis] * size,
                     from_strides, to + first * to_strides[axis] * size, to_strides);
  });
}

std::string_view fetch_box(const NodePtr& node, const io::Box& box, bool row_major, Staging& staging) {
  const std::size_t size = box.shape.elements() * size_of(node->type);
  if (!is_host(*node->device)) {
    char* const bytes = staging.at_least(size);
    download(reversed_if(row_major, graph::view(node, box.shape, {.offset = box.first})), bytes);
    return {bytes, size};
  }
  const char* const place = host_address(*node) + offset_of(*node, box);
  if (lies_as_in_file(*node, box, row_major)) return {place, size};
  char* const bytes = staging.at_least(size);
  copy_side_by_side(*node, box.shape, place, bytes, io::strides_of(box.shape, row_major));
  return {bytes, size};
}

}  // namespace

NodePtr read_in_pieces(const io::Entry& entry, const io::Box& part, const ReadBox& read) {
  if (part.shape.elements() == 0) return graph::empty(entry.type, part.shape);
  Device& device = device_for(entry.type);
  if (!is_host(device)) return read_and_upload(device, entry, part, read);
  NodePtr whole = uninitialised(device, entry.type, part.shape);
  read_on_host(*whole, entry, part, read);
  return whole;
}

io::Outgoing outgoing(std::string key, const NodePtr& node, Staging& staging) {
  if (node->elements == 0) return {std::move(key), node->type, node->shape, nullptr};
  if (graph::Recorder* const recorder = graph::Recorder::following({&node, 1}))
    recorder->note_host_read(*node, nullptr);
  jit::check_has_value(*node);
  const NodePtr stored = graph::unalias(node);
  evaluate(stored);
  finish_work(*stored->device);
  return {std::move(key), node->type, node->shape, [stored, &staging](const io::Box& box, bool row_major) {
            return fetch_box(stored, box, row_major, staging);
          }};
}

NodePtr array_to_fill(af_dtype type, const Shape& shape) {
  return uninitialised(device_for(type), type, shape);
}

void fill_box(const NodePtr& whole, const io::Box& box, bool row_major, const char* bytes) {
  if (is_host(*whole->device))
    return io::strided_copy(box.shape, size_of(whole->type), bytes, io::strides_of(box.shape, row_major),
                            host_address(*whole) + offset_of(*whole, box), whole->stored()->strides);
  Shape in_file = box.shape;
  for (int axis = 0; row_major && axis < kMaxRank; ++axis) in_file[axis] = box.shape[kMaxRank - 1 - axis];
  evaluate_into(reversed_if(row_major, upload(*whole->device, whole->type, in_file, bytes)),
                graph::layout_of(*whole->stored(), box.shape, {.offset = box.first}));
}

}  // namespace fuse::api
