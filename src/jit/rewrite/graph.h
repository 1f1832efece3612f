// The passes' own copy of a pending graph, which holds no memory and which they are free to change.
#pragma once

#include <span>
#include <vector>

#include "backend/backend.h"
#include "jit/rewrite/snapshot.h"

namespace fuse::jit {

/// How a call reads one operand out of the memory of its input.
struct OperandLayout {
  Shape shape = Shape();
  std::int64_t offset = 0;
  PerAxis strides{};
  bool conjugated = false;
};

struct Vertex {
  static constexpr int kNone = -1;

  Operation operation;  ///< Without any buffer or routine.
  af_dtype type = f32;
  Shape shape;
  /// Earlier vertices. A user's fold has its terms, then its identity, then its function. A call has `kNone`
  /// for a null operand.
  std::vector<int> inputs{};
  int entry =
      kNone;  ///< Numbers its slots and its buffer: its place in the snapshot, or else one past the end.
  bool wanted = false;
  bool expanded = false;  ///< See `Node::is_expanded`.
  bool aligned = true;
  bool has_several_users = false;           ///< Known only for those that the snapshot has.
  PerAxis strides = shape.dense_strides();  ///< In memory, if it is or gets stored.

  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&operation);
  }
  /// Whether each element comes from the inputs' elements at the same position.
  bool keeps_positions() const {
    return as<Elementwise>() != nullptr || as<Alias>() != nullptr || as<CheckIndex>() != nullptr ||
           as<Update>() != nullptr;
  }
  bool is_chunked() const { return as<Reduce>() != nullptr && as<Reduce>()->chunk != 0; }
  /// The inputs that are read element by element: not a fold's function, nor what is overwritten.
  std::span<const int> operands() const {
    if (as<Reduce>() != nullptr && as<Reduce>()->fold == Fold::Custom) return std::span(inputs).first(1);
    return std::span(inputs).subspan(overwrites_input(operation) ? 1 : 0);
  }
};

/// What the results of one call have in common. Their `Call::routine` is null, and they have the same inputs.
struct CallSite {
  int entry = 0;  ///< The snapshot's entry that holds the routine.
  bool takes_strides = false;
  bool is_plain_product = false;  ///< If so, it is a `Product` that a kernel may compute in place of BLAS.
  bool is_named = false;          ///< Of such a product: see `Snapshot::Entry::named`.
  bool has_users = false;         ///< The same for whether the snapshot uses its result.
  std::vector<int> result_entries;
  std::vector<std::optional<int>> starts_as;            ///< For each result: see `Routine::Result`.
  std::vector<std::optional<OperandLayout>> layouts{};  ///< For each operand, unless it is all of its input.
};

/// Vertices with each input before its users.
class Graph {
 public:
  explicit Graph(const Snapshot& snapshot);

  /// One with no vertices, in which to build a changed copy of this one.
  Graph emptied() const;

  const backend::Target& target() const { return *target_; }
  int size() const { return static_cast<int>(vertices_.size()); }
  const Vertex& operator[](int index) const { return vertices_[index]; }
  /// Gives the vertex an entry if it has none, and returns its index. It may move the others.
  int add(Vertex vertex);
  int entries() const { return entries_; }

  /// See `Snapshot::Entry::spare`.
  bool is_spare(int index) const { return std::ranges::count(spare_entries_, vertices_[index].entry) > 0; }
  /// Of a `Call` or a `Product`.
  CallSite& site_of(const Vertex& result);
  const CallSite& site_of(const Vertex& result) const { return const_cast<Graph&>(*this).site_of(result); }
  /// How a call reads its operand `number`, which is not null.
  OperandLayout layout_of(const Vertex& result, std::size_t number) const;
  /// The most terms that one result of a reduction has.
  std::int64_t terms_of(const Vertex& reduction) const {
    const Reduce& reduce = *reduction.as<Reduce>();
    return reduce.chunk != 0 ? reduce.chunk : vertices_[reduction.inputs[0]].shape[reduce.axis];
  }
  /// The positions that a kernel for the vertex goes through.
  const Shape& domain_of(const Vertex& vertex) const {
    return overwrites_input(vertex.operation) ? vertices_[vertex.inputs.back()].shape : vertex.shape;
  }

 private:
  Graph() = default;
  void add_results(const Snapshot& snapshot, int first, const std::vector<int>& inputs,
                   std::vector<int>& copies);

  const backend::Target* target_ = nullptr;
  std::vector<Vertex> vertices_;
  std::vector<CallSite> sites_;
  std::vector<int> spare_entries_;
  int entries_ = 0;
};

}  // namespace fuse::jit
