#pragma once

#include <fmt/format.h>

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "backend/kernel.h"

namespace fuse::jit {

/// The type of a number, or of one component in memory.
std::string element_name(const ir::Argument& argument);

/// Prints a kernel's arithmetic as C. A subclass is a loop skeleton: it prints tasks, sweeps and memory
/// accesses.
///
/// A varying value is printed as several parts: on a GPU a scalar for each of a thread's lanes, and on a CPU
/// a vector for each register. Value 7 is `v7`, or `v7_0`, `v7_1` and so on. Argument 2 is `a2`.
class Printer {
 public:
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;

 protected:
  Printer(const ir::Kernel& kernel, int parts, bool parts_are_vectors)
      : kernel_(kernel), parts_(parts), vectors_(parts_are_vectors) {}
  ~Printer() = default;

  /// These print the accesses to memory that have a value, and those that have none.
  virtual std::string load(const ir::Instruction& load, ir::Id id, int part) = 0;
  virtual void store(const ir::Instruction& store) = 0;
  virtual void report(const ir::Instruction& report) = 0;
  virtual void sweep(const ir::Instruction& sweep) = 0;
  /// The task that a thread takes as the `number`th of several, or its first if there is no such task.
  virtual std::string later_task(std::uint64_t number) const = 0;
  virtual void multiply(const ir::Instruction& /*product*/) {}
  virtual void combine(const ir::Reducer& reducer) { braced(reducer.block); }
  /// Finishes a `Collapse` in which each part already holds the total of all parts.
  virtual void collapse_part(const ir::Reducer& reducer) = 0;
  /// The expression for an instruction that the skeletons spell differently: `Splat`, `Lanes`, `FirstLane`,
  /// `Call`, `Block` and `Member`.
  virtual std::string special(const ir::Instruction& instruction, ir::Id id, int part) = 0;

  /// Appends a line, indented by the braces before it.
  template <typename... Args>
  void line(fmt::format_string<Args...> pattern, Args&&... args) {
    append(fmt::format(pattern, std::forward<Args>(args)...));
  }
  void indent() { ++depth_; }
  void block(std::uint64_t number);
  /// Runs the reducer with each total's term given by `term(total, part)`, in the first `parts` parts.
  template <typename Term>
  void combine_with(const ir::Reducer& reducer, int parts, Term term) {
    for (std::size_t i = 0; i < reducer.totals.size(); ++i)
      for (int part = 0; part < parts; ++part)
        line("{} = {};", name(reducer.terms[i], part), term(reducer.totals[i], part));
    with_parts(parts, [&] { braced(reducer.block); });
  }
  /// Has `print` print only the first `parts` parts of each value.
  template <typename Print>
  void with_parts(int parts, Print print) {
    const int all = std::exchange(parts_, parts);
    print();
    parts_ = all;
  }
  /// Runs a sweep's block with its counter at `position`.
  void step(std::uint64_t number, std::string_view position);
  /// The same for lane 0 alone, with scalars in place of vectors.
  void scalar_step(std::uint64_t number, std::string_view position);
  bool is_scalar_step() const { return scalars_.has_value(); }

  std::string name(ir::Id id, int part = 0) const;
  std::string type_name(ir::Type type, bool varying = false) const;
  std::string index_name() const { return type_name(kernel_.arguments.front().type); }

  const ir::Kernel& kernel() const { return kernel_; }
  int parts() const { return parts_; }
  std::string& text() { return text_; }

 private:
  void append(const std::string& line);
  void braced(std::uint64_t number);
  void statement(ir::Id id);
  std::string expression(ir::Id id, int part);

  const ir::Kernel& kernel_;
  int parts_;
  bool vectors_;
  std::optional<std::set<ir::Id>> scalars_;  ///< Within a `scalar_step`, the values that it has defined.
  int depth_ = 0;
  std::string text_;
};

}  // namespace fuse::jit
