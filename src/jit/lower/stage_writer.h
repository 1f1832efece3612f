#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "jit/lower/fold.h"
#include "jit/lower/indexer.h"
#include "jit/schedule/schedule.h"

namespace fuse::jit {

/// How many pieces of `size` cover `extent`.
constexpr std::int64_t count_of(std::int64_t size, std::int64_t extent) { return (extent + size - 1) / size; }

/// Writes the kernel of one stage, by asking each output for its element at a symbolic
/// position.
class StageWriter {
 public:
  StageWriter(const Schedule& schedule, int number, const backend::Target& target, ir::Type index_type,
              bool literal_offsets);
  StageWriter(const StageWriter&) = delete;
  StageWriter& operator=(const StageWriter&) = delete;

  ir::Kernel& kernel() { return builder_.kernel(); }
  /// Whether some position does not fit the index type, which makes the kernel useless.
  bool overflowed() const { return indexer_.overflowed(); }
  const std::vector<Binding>& bindings() const { return arguments_.bindings(); }
  /// The vertices that it loads.
  const std::set<int>& reads() const { return reads_; }

 private:
  using SweepBody = std::function<void(Scope, std::span<const Affine> positions, const Lanes&)>;
  using Cover = std::function<void(Scope, Value begin, Value end)>;
  enum class Purpose : std::uint8_t { Store, Combine };
  /// Reductions that share a loop. Each holds the variables of one fold, whose components may be several
  /// vertices.
  struct Accumulator {
    const Vertex* vertex;
    Position position;
    Tuple totals{}, terms{};
  };
  /// A vertex, and a position in it.
  using Element = std::pair<int, Position>;
  /// Where a view reads, and the masks that must all be set for that to count.
  struct Source {
    Element element;
    std::vector<Value> masks;
  };

  /// How the tasks of a GPU's block work together.
  struct SharedTile {
    int tasks = 0;
    Value block, member;
    /// The atom that counts along memory for the values that pass through the tile.
    Affine along;
    /// In a rectangle: for each atom of a task's position, that of the element which it loads.
    std::map<int, Affine> mirror;
    /// In a rectangle: where in the tile it puts that element, and where it finds its own.
    Value loaded_place, own_place;
    int places = 0;
    bool is_in_use = false;                      ///< If so, threads may still be reading it.
    std::map<int, std::vector<Number>> columns;  ///< The task's own, of each value that has been dealt.
  };

  /// Where a thread is in a `Chain`.
  struct Box {
    const Chain* chain = nullptr;
    Position corner;  ///< Of its block's core.
    Position within;  ///< Its position in the box, in the phase that is being written.
    Value place;      ///< The same as one number.
    std::map<int, const Chain::Phase*> makers;  ///< Of the earlier phases' results.
  };

  Value decode_task(const Shape& others, std::int64_t chunks);
  void write_rows(Scope scope, Position first);
  void write_in_passing(Scope scope, const Position& position);
  void write_outputs(Scope scope, const Position& position);
  void sweep(Scope scope, Purpose purpose, Value begin, Value end, std::int64_t extent,
             const SweepBody& body);
  Lanes& add_lanes(Purpose purpose);
  void sweep_spans(Scope scope, Purpose purpose, Value begin, Value end, std::int64_t extent,
                   const SweepBody& body);
  std::pair<Value, Value> chunk_bounds(Value number, std::int64_t chunk, std::int64_t extent);

  Number element(int index, Position position);
  Element element_key(int index, Position position) const;
  std::optional<Element> missing_operand(const Element& wanted);
  Number compute_element(int index, const Position& position);
  Number random_element(const Vertex& vertex, Affine place, Value seed, Value counter);
  std::optional<Source> source_of(const Vertex& view, const Position& position);
  Number through_view(const Vertex& view, const Position& position, std::optional<int> outside);
  Number gathered(int index, const Position& position);
  Affine gathered_position(const Vertex& gather, const Position& position);

  void write_with_tile(int block);
  void place_in_line();
  void place_in_rectangle();
  bool is_dealt(int index) const { return std::ranges::count(tiling_.dealt, index) > 0; }
  std::optional<Number> load_through_tile(int index, const Position& position);
  std::vector<Number> load_column(int index);
  void store_column(int index, std::vector<Number> column);
  std::vector<Number> exchange(std::vector<Number> numbers, std::span<const Value> to,
                               std::span<const Value> from, int places);

  void write_chain(const Chain& chain);
  void write_phase(Scope scope, const Chain& chain, const Chain::Phase& phase);
  Number places_in_tile(int index, const Shape& planes, Value place, std::int64_t offset);
  Number fetch_from_box(int index, const Position& position);

  void write_with_product(const BlockProduct& product);
  Value place_factor(const BlockProduct::Factor& factor, int side, Value first, Value lines);

  Number load(int index, const Position& position);
  Number load_at(int index, const Affine& address);
  void store(Scope scope, int index, const Position& position, Number value);
  void scatter(Scope scope, const Vertex& vertex, const Position& position);
  void place_store(Scope scope, ir::Instruction store, const Vertex& vertex, const Access& access,
                   Number value);
  Number checked_index(const Vertex& vertex, const Position& position);
  std::uint64_t buffer(const Vertex& vertex, ir::Argument::Kind kind);
  Affine address_in(int index, Position position);
  PerAxis strides_of(int index) const;
  Affine masked_row(int index, const Affine& row);
  Access access_to(const Affine& address, bool is_aligned);
  std::int8_t stride_of(const Access& access) const;
  std::pair<std::int8_t, Value> window_of(int index, const Affine& address);
  bool walks_on_in_each_lane(const Affine& address) const;
  Value last_element(int index);
  void prefetch(std::uint64_t argument, const Affine& address, const Access& access);

  Tuple terms_at(const Vertex& reduction, Position position, const Affine& along);
  Tuple with_term(const Vertex& reduction, const Tuple& total, Position position, const Affine& along);
  Tuple fold_terms(const Vertex& reduction, const Position& position, std::span<const Affine> places);
  Number reduce_unrolled(const Vertex& vertex, const Position& position);
  Number reduce_in_loop(int index, const Position& position);
  void in_segments(const std::vector<Accumulator>& group, Scope scope, Value begin, Value end,
                   std::int64_t length, const Cover& cover);
  std::int64_t sweep_segment(const std::vector<Accumulator>& group) const;
  void run_serial(std::vector<Accumulator>& group, Value begin, Value end);
  void run_sweep(std::vector<Accumulator>& group, const Position& position, Value begin, Value end);
  Tuple identity_of(const Vertex& reduction);
  Tuple combine_for(const Vertex& reduction, const Tuple& total, const Tuple& term);
  Number call(int index, const std::array<Number, 2>& parameters, std::map<int, Number>& known);
  std::int64_t extent_of(const Vertex& reduction) const;

  const Schedule& schedule_;
  const Graph& vertices_;
  const std::vector<Placement>& placements_;
  const Stage& stage_;
  const Tiling& tiling_;
  int stage_number_;
  bool literal_offsets_;
  bool is_gpu_;
  int widest_step_;  ///< The most lanes that one thread takes at a time.
  Builder builder_;
  Arguments arguments_;
  Indexer indexer_;
  Position task_position_;
  Value chunk_;             ///< The number of the task's chunk, unless there is only one.
  const TileGroup* group_;  ///< Null if the stage is in none.
  Value seam_;              ///< See `kSeamArgument`.
  /// For each masked vertex, its mask and what is added to rows before the seam.
  std::map<int, std::pair<Value, Value>> masks_;
  std::map<std::pair<int, Affine>, Affine> masked_rows_;
  SharedTile tile_;
  Box box_;
  std::deque<Lanes> lanes_;
  std::map<Element, Number> elements_;
  std::map<std::pair<ir::Id, std::int64_t>, Affine> loaded_positions_;
  std::set<int> reads_;
  Affine task_step_;  ///< The atom that counts along the first axes of the tasks, if they have any.
  std::vector<Affine> loop_counters_;  ///< Of the loops that are being written.
  std::map<int, Value> last_elements_;
  std::set<std::pair<std::uint64_t, const Lanes*>> prefetched_;
};

}  // namespace fuse::jit
