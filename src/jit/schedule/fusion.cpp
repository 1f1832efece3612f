// The graph is walked from its outputs to its inputs, so that all the uses of a vertex are known on reaching
// it. Stages are therefore made last to first, and reversed at the end.
#include "jit/schedule/fusion.h"

#include <algorithm>

#include "jit/schedule/products.h"

namespace fuse::jit {
namespace {

constexpr int kStagesSearched = 8;
/// Each path to a window is walked, though they share their elements.
constexpr std::size_t kMaxWindowUses = 12;
constexpr int kMaxSweepsPerRow = 4;
/// The code of an unrolled stage takes the place of that many others', and cutting it stores many values.
constexpr double kUnrolledBudgets = 4;
/// A chain with no view and no loop is written out once, and cutting it stores all of a recurrence's
/// variables and temporaries.
constexpr double kPlainBudgets = 8;
/// A smaller budget means that kernels had too many arguments, and unrolling multiplies those.
constexpr double kLeastBudgetToUnroll = 512;

/// Empty unless the uses are all at fixed offsets in one stage.
std::optional<Window> joint_window(const std::vector<Use>& uses) {
  std::optional<Window> joint = uses.empty() ? std::nullopt : uses.front().window;
  for (const Use& use : uses)
    if (!joint || !use.window || use.stage != uses.front().stage || !joint->merge(*use.window))
      return std::nullopt;
  return joint;
}

class Fusion {
 public:
  Fusion(Schedule& schedule, const CostModel& model, double budget)
      : graph_(schedule.graph),
        placements_(schedule.placements),
        stages_(schedule.stages),
        model_(model),
        budget_(budget),
        uses_(graph_.size()),
        read_from_(graph_.size(), -1) {}

  std::vector<StageFacts> run() {
    for (int index = graph_.size() - 1; index >= 0; --index) place(index);
    std::ranges::reverse(stages_);
    std::ranges::reverse(facts_);
    for (Placement& placement : placements_)
      if (placement.stage >= 0) placement.stage = static_cast<int>(stages_.size()) - 1 - placement.stage;
    return std::move(facts_);
  }

 private:
  void place(int index) {
    const Vertex& vertex = graph_[index];
    Placement& placement = placements_[index];
    std::vector<Use> uses = std::move(uses_[index]);
    const bool is_needed_whole = vertex.wanted || read_from_[index] >= 0;
    if ((!is_needed_whole && uses.empty()) || placement.stage >= 0) return;
    if (vertex.as<Call>() != nullptr) {
      if (!join_product(index, uses)) place_call(index, uses);
      return;
    }
    paths_.merge(uses, vertex.shape);
    const bool required = (is_needed_whole && vertex.as<Stored>() == nullptr) || vertex.is_chunked() ||
                          overwrites_input(vertex.operation);
    const std::vector<Use> weighty = without_slivers(uses, vertex);
    const std::optional<Window> window = joint_window(weighty);
    const int reader = window ? weighty.front().stage : -1;
    if (const std::optional<int> row = joined_row(index, uses)) {
      if (required || std::ranges::any_of(uses, [&](const Use& use) { return use.stage != *row; })) {
        stages_[placement.stage = *row].outputs.push_back(index);
        note_loads(index, uses);
      }
      uses = {outermost_use(*row, vertex.shape, vertex.shape)};
    } else if (required && add_use_in_passing(index, uses)) {
      const int number = placement.stage = uses.back().stage;
      stages_[number].outputs.push_back(index);
      note_loads(index, uses);
      std::erase_if(uses, [&](const Use& use) { return use.stage != number; });
    } else if (required || placement.method == Method::Sweep ||
               is_better_stored(index, weighty, window, fullest_of(uses))) {
      store(index, uses);
      uses = {outermost_use(placement.stage, graph_.domain_of(vertex), stages_[placement.stage].shape)};
    }
    if (window)
      facts_[reader].saving_by_rows +=
          (window->reads_per_position(1, 1) - window->reads_per_position(1, kWindowRows)) *
          (placement.stage >= 0 ? kLoadCost : cost_of(vertex.operation));
    for (const Use& use : uses) compute_at(index, use, uses.size() == 1);
  }

  void store(int index, const std::vector<Use>& uses) {
    const Vertex& vertex = graph_[index];
    const int number = placements_[index].stage = choose_stage(index, uses);
    Stage& stage = stages_[number];
    stage.outputs.push_back(index);
    stage.is_unrolled |= stage.shape != graph_.domain_of(vertex);
    if (placements_[index].method == Method::Sweep) stage.row_axis = Stage::kNoAxis;
    if (overwrites_input(vertex.operation)) read_from_[vertex.inputs[0]] = number;
    note_loads(index, uses);
  }

  /// If the earliest stage so far sweeps as many terms as the vertex has elements, it may write those on its
  /// way, as where a loop updates its state and measures the change. The last of `uses` is then that one.
  bool add_use_in_passing(int index, std::vector<Use>& uses) {
    const int number = static_cast<int>(stages_.size()) - 1;
    if (number <= read_from_[index] || stages_[number].row_axis != Stage::kNoAxis || fullness(number) > 0.5)
      return false;
    const Stage& stage = stages_[number];
    const int reduction = stage.outputs.front();
    if (!model_.may_write_in_passing(index, reduction)) return false;
    const Shape& terms = graph_[graph_[reduction].inputs[0]].shape;
    Use own = paths_.enter(graph_, graph_[reduction], Method::Sweep,
                           outermost_use(number, stage.shape, stage.shape));
    own.window.reset();
    if (terms != graph_[index].shape)
      own = paths_.enter(graph_, {Reshape{}, graph_[index].type, terms, {index}}, Method::None, own);
    const auto is_own = [&](const Use& use) { return use.stage == number && use.path == own.path; };
    double repeats = 0;
    for (const Use& use : uses)
      if (use.stage == number && !is_own(use)) repeats += use.iterations() / own.iterations();
    // A stencil on it computes it again at each offset.
    if (repeats * model_[index].cost > model_.target().store_cost) return false;
    std::erase_if(uses, is_own);
    uses.push_back(std::move(own));
    return true;
  }

  /// All results of a call form a stage, and its operands are stored before that.
  void place_call(int index, const std::vector<Use>& uses) {
    const int first = index - graph_[index].as<Call>()->result, number = add_stage(graph_[first].shape);
    for (int result = 0; result < std::ssize(graph_.site_of(graph_[index]).result_entries); ++result) {
      stages_[number].outputs.push_back(first + result);
      placements_[first + result].stage = number;
      note_loads(first + result, first + result == index ? uses : uses_[first + result]);
    }
    // BLAS keeps a product that is wanted for itself alone, which then needs nothing compiled.
    if (graph_.site_of(graph_[index]).has_users)
      stages_[number].product = block_product(graph_, index, false, model_.target());
    read_whole(graph_[index].inputs, number);
  }

  /// The earliest stage that uses a matrix product may compute it, if it needs each element just where it
  /// writes its own.
  bool join_product(int index, const std::vector<Use>& uses) {
    if (uses.empty()) return false;
    const Vertex& vertex = graph_[index];
    const int number = std::ranges::max(uses, {}, &Use::stage).stage;
    Stage& stage = stages_[number];
    const Vertex& output = graph_[stage.outputs.front()];
    const auto is_elsewhere = [&](const Use& use) { return use.stage != number; };
    const auto fits = [&](const Use& use) { return is_elsewhere(use) || use.path == 0; };
    if (number <= read_from_[index] || stage.shape != vertex.shape || !std::ranges::all_of(uses, fits) ||
        stage.product || stage.row_axis || stage.is_unrolled || facts_[number].has_serial_loop ||
        output.is_chunked() || overwrites_input(output.operation))
      return false;
    stage.product = block_product(graph_, index, true, model_.target());
    if (!stage.product) return false;
    if (vertex.wanted || graph_.site_of(vertex).is_named || read_from_[index] >= 0 ||
        std::ranges::any_of(uses, is_elsewhere)) {
      stages_[placements_[index].stage = number].outputs.push_back(index);
      note_loads(index, uses);
    }
    read_whole(vertex.inputs, number);
    return true;
  }

  void read_whole(std::span<const int> operands, int number) {
    for (const int operand : operands)
      if (operand != Vertex::kNone) read_from_[operand] = std::max(read_from_[operand], number);
  }

  int add_stage(const Shape& shape) {
    stages_.push_back({.shape = shape, .outputs = {}});
    facts_.emplace_back();
    return static_cast<int>(stages_.size()) - 1;
  }

  void note_loads(int index, const std::vector<Use>& uses) {
    for (const Use& use : uses)
      if (use.stage != placements_[index].stage) stages_[use.stage].work += use.iterations() * kLoadCost;
  }

  /// Adds the vertex's own work to the stage of `use`, and hands the use on to its operands.
  void compute_at(int index, const Use& use, bool is_only_use) {
    const Vertex& vertex = graph_[index];
    const Method method = placements_[index].method;
    const Use inner = paths_.enter(graph_, vertex, method, use);
    StageFacts& facts = facts_[use.stage];
    stages_[use.stage].work += inner.iterations() * cost_of(vertex.operation);
    if (const auto* map = vertex.as<View>()) facts.reads_neighbours |= map->offset != View().offset;
    facts.is_plain &= inner.path == 0;
    facts.has_serial_loop |= method == Method::Serial;
    facts.size += inner.copies * static_cast<double>(1 + vertex.operands().size());
    if (method == Method::Unrolled && use.direct) facts.saving_by_rows += loads_shared_by_rows(vertex);
    if (method == Method::Sweep) facts.longest_sweep = std::max(facts.longest_sweep, graph_.terms_of(vertex));
    for (const int& input : vertex.operands()) {
      const bool is_gather_index = vertex.as<Gather>() != nullptr && &input == &vertex.inputs[1];
      Use onward = is_gather_index ? use : inner;
      if (use.window) onward.window = use.window->through(vertex, method, graph_[input]);
      Paths::narrow(onward, graph_[input].shape);
      add_use(input, std::move(onward));
    }
    if (is_only_use && method == Method::Serial && use.spread == 1 &&
        use.copies * static_cast<double>(vertex.shape.without(use.unrolled).elements()) ==
            static_cast<double>(vertex.shape.elements()))
      placements_[index].in_one_loop = use.unrolled;
    if (is_only_use && (method == Method::Serial || method == Method::Sweep))
      placements_[index].loop =
          paths_.number({use.stage, inner.path, model_[index].level, static_cast<int>(method)},
                        graph_[vertex.inputs[0]].shape);
  }

  /// In a product of matrices, the neighbours along axis 1 read the same elements of the first.
  double loads_shared_by_rows(const Vertex& vertex) const {
    const Vertex& terms = graph_[vertex.inputs[0]];
    const auto is_shared = [&](int input) {
      return graph_[input].shape[0] > 1 && graph_[input].shape[1] < vertex.shape[1];
    };
    if (vertex.as<Reduce>() == nullptr || terms.as<Elementwise>() == nullptr) return 0;
    return static_cast<double>(std::ranges::count_if(terms.inputs, is_shared) *
                               terms.shape[vertex.as<Reduce>()->axis]) *
           kLoadCost * (1 - 1.0 / kWindowRows);
  }

  static Use outermost_use(int stage, const Shape& shape, const Shape& outer) {
    const auto runs = static_cast<double>(outer.elements());
    return {.stage = stage,
            .unrolled = unrolled_axes(shape, outer),
            .runs = runs,
            .copies = static_cast<double>(shape.elements()) / runs,
            .window = shape == outer ? std::optional(Window(shape)) : std::nullopt};
  }

  void add_use(int index, Use use) {
    std::vector<Use>& uses = uses_[index];
    const auto same = std::ranges::find_if(
        uses, [&](const Use& other) { return other.stage == use.stage && other.path == use.path; });
    if (same == uses.end())
      uses.push_back(std::move(use));
    else
      same->copies = std::max(same->copies, use.copies);
  }

  double fullness(int stage) const {
    if (stages_[stage].is_unrolled) return facts_[stage].size / (budget_ * kUnrolledBudgets);
    return facts_[stage].size / (budget_ * (facts_[stage].is_plain ? kPlainBudgets : 1));
  }

  double fullest_of(const std::vector<Use>& uses) const {
    double fullest = 0;
    for (const Use& use : uses) fullest = std::max(fullest, fullness(use.stage));
    return fullest;
  }

  /// A few uses that need only a sliver of a large value, such as its border, are no reason to store it all.
  std::vector<Use> without_slivers(const std::vector<Use>& uses, const Vertex& vertex) const {
    constexpr std::size_t kMostSlivers = 4;
    if (vertex.shape.elements() < model_.target().concurrency) return uses;
    std::vector<Use> others = uses;
    const std::size_t slivers = std::erase_if(others, [&](const Use& use) {
      return kSliversInWhole * use.iterations() <= static_cast<double>(vertex.shape.elements());
    });
    return others.empty() || slivers > kMostSlivers ? uses : others;
  }

  bool is_better_stored(int index, const std::vector<Use>& uses, const std::optional<Window>& window,
                        double fullest) const {
    if (uses.empty()) return false;
    const Stage& stage = stages_[uses.front().stage];
    const bool are_in_several_stages =
        std::ranges::any_of(uses, [&](const Use& use) { return use.stage != uses.front().stage; });
    if (std::ranges::any_of(uses, [&](const Use& use) {
          return model_.is_badly_spread(index, use, stages_[use.stage], are_in_several_stages);
        }))
      return true;
    if (!model_.is_better_stored(index, uses, fullest)) return model_.is_better_in_tile(index, uses, stage);
    const bool may_share_window =
        window && uses.size() <= kMaxWindowUses && fullest <= 0.25 && !stage.row_axis;
    return !may_share_window || !model_.is_cheap_in_window(index, *window, stage.shape);
  }

  /// A `Sweep` reduction, or what follows from one, can be computed once at the start of a task if the task
  /// is that very row. If that holds for the earliest stage that uses it, this commits that stage to rows,
  /// and returns it.
  std::optional<int> joined_row(int index, const std::vector<Use>& uses) {
    const Vertex& vertex = graph_[index];
    if (model_[index].sweep < 0 || uses.empty() || vertex.is_chunked()) return std::nullopt;
    const Vertex& reduction = graph_[model_[index].sweep];
    const int number = std::ranges::max(uses, {}, &Use::stage).stage;
    const auto fits = [&](const Use& use) {
      return use.stage != number ||
             (use.direct && (use.sweep_axis == Stage::kNoAxis || vertex.shape[use.sweep_axis] == 1));
    };
    Stage& stage = stages_[number];
    if (number <= read_from_[index] || !std::ranges::all_of(uses, fits) || stage.is_unrolled ||
        stage.product || stands_alone(stage))
      return std::nullopt;

    const bool one_element = stage.shape == vertex.shape;
    if (!one_element && stage.shape != graph_[reduction.inputs[0]].shape) return std::nullopt;
    const int axis = one_element ? Stage::kNoAxis : reduction.as<Reduce>()->axis;
    if (stage.row_axis.value_or(axis) != axis || fullness(number) > 1) return std::nullopt;
    // Later sweeps recompute what earlier ones did, so a long chain of them would take quadratic time.
    if (model_[stage.outputs.front()].level - model_[index].level >= kMaxSweepsPerRow) return std::nullopt;
    stage.row_axis = axis;
    return number;
  }

  /// A stage that can take the vertex and runs no later than any user, or else a new one.
  int choose_stage(int index, const std::vector<Use>& uses) {
    const Vertex& vertex = graph_[index];
    const Shape& domain = graph_.domain_of(vertex);
    const bool may_unroll = budget_ >= kLeastBudgetToUnroll && placements_[index].method != Method::Sweep &&
                            model_[index].sweep < 0;
    const bool unrolls = may_unroll && model_.gains_by_unrolling(index);
    Shape outer = may_unroll ? without_short_axes(domain) : domain;
    if (vertex.is_chunked()) {
      const int axis = vertex.as<Reduce>()->axis;
      outer = unrolls ? without_short_axes(domain.with(axis, 1)).with(axis, domain[axis]) : domain;
    }
    std::optional<int> chosen;
    const int count = static_cast<int>(stages_.size());
    for (int number = count - 1; number >= std::max({count - kStagesSearched, read_from_[index] + 1, 0});
         --number) {
      const Stage& stage = stages_[number];
      const auto too_late = [&](const Use& use) {
        return use.stage > number ||
               (use.stage == number &&
                (use.outer_path != 0 || use.unrolled != unrolled_axes(domain, stage.shape)));
      };
      if (overwrites_input(vertex.operation) || std::ranges::any_of(uses, too_late)) break;
      const bool joins_unrolled = (unrolls || stage.is_unrolled) && stage.shape == outer && !stage.row_axis;
      if ((joins_unrolled || (!unrolls && stage.shape == domain)) && can_share(number, index))
        chosen = number;
    }
    return chosen ? *chosen : add_stage(unrolls ? outer : domain);
  }

  /// Others read what such a stage writes from memory, and it must not be run twice for a position.
  bool stands_alone(const Stage& stage) const {
    const Vertex& output = graph_[stage.outputs.front()];
    return output.as<Call>() != nullptr || output.as<Scatter>() != nullptr;
  }

  bool can_share(int number, int index) const {
    // A chunk's bounds depend on the task, so the axis of the chunks shapes the whole kernel.
    const auto chunking = [&](int output) {
      return graph_[output].is_chunked()
                 ? std::pair(graph_[output].as<Reduce>()->axis, placements_[output].method)
                 : std::pair(Stage::kNoAxis, Method::None);
    };
    const Stage& stage = stages_[number];
    const bool writes_rows = stage.row_axis.value_or(Stage::kNoAxis) != Stage::kNoAxis;
    const bool sweeps = placements_[index].method == Method::Sweep;
    if (stage.product &&
        (sweeps || placements_[index].method == Method::Serial || graph_[index].shape != stage.shape))
      return false;
    return !stands_alone(stage) && !overwrites_input(graph_[stage.outputs.front()].operation) &&
           fullness(number) < 0.5 && (!sweeps || (!writes_rows && !stage.is_unrolled)) &&
           chunking(index) == chunking(stage.outputs.front());
  }

  const Graph& graph_;
  std::vector<Placement>& placements_;
  std::vector<Stage>& stages_;
  const CostModel& model_;
  double budget_;
  std::vector<StageFacts> facts_;
  std::vector<std::vector<Use>> uses_;
  /// For each vertex, the earliest stage that needs it whole in memory, as a call or an overwrite does, or
  /// -1.
  std::vector<int> read_from_;
  Paths paths_;
};

}  // namespace

std::vector<StageFacts> form_stages(Schedule& schedule, const CostModel& model, double budget) {
  return Fusion(schedule, model, budget).run();
}

}  // namespace fuse::jit
