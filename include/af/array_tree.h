/// \file
/// How `af::gradient`, `af::compile` and their like take functions of arrays, vectors of them and pairs of
/// those. Callers name nothing here but `af_function`.
/// \ingroup derivatives
#pragma once

#include <af/array.h>
#include <af/callback.h>

/// A function from arrays to arrays, for C.
typedef struct af_function {  // NOLINT(modernize-use-using): C has no aliases.
  /// Sets each of `outputs`, which are null, to a handle that the library then releases. The `inputs` stay
  /// the library's. Any code but `AF_SUCCESS` ends the function that called it, with that code.
  af_err (*call)(af_array* outputs, const af_array* inputs, void* data);
  /// A pointer of your own, which each call is given.
  void* data;
  /// How many arrays it takes, and how many it gives.
  unsigned input_count, output_count;
} af_function;

#ifdef __cplusplus
#include <type_traits>
#include <utility>
#include <vector>

namespace af {
namespace detail {

/// The arrays of a value in order, and the size of each vector among which they lie.
struct Tree {
  std::vector<array> leaves;
  std::vector<size_t> sizes;
};
using TreeFunction = Callback<Tree, const Tree&>;

struct TreeReader {
  explicit TreeReader(const Tree& source) : tree(source) {}

  const Tree& tree;
  size_t leaf = 0, size = 0;
};

/// `Plain` is the type in which a `T` is passed on.
template <typename T>
struct TreeForm {
  static_assert(std::is_same<T, array>::value || std::is_same<T, array::array_proxy>::value,
                "this takes arrays, and vectors and pairs of them; to keep a reduction in an array, write "
                "sum<array>(x) in place of sum<float>(x)");
  using Plain = array;
  static void write(const array& value, Tree& to) { to.leaves.push_back(value); }
  static array read(TreeReader& from) { return from.tree.leaves[from.leaf++]; }
};

template <typename T>
struct TreeForm<std::vector<T>> {
  using Plain = std::vector<typename TreeForm<T>::Plain>;
  static void write(const std::vector<T>& values, Tree& to) {
    to.sizes.push_back(values.size());
    for (const T& value : values) TreeForm<T>::write(value, to);
  }
  static Plain read(TreeReader& from) {
    Plain values;
    for (size_t left = from.tree.sizes[from.size++]; left > 0; --left)
      values.push_back(TreeForm<T>::read(from));
    return values;
  }
};

template <typename A, typename B>
struct TreeForm<std::pair<A, B>> {
  using Plain = std::pair<typename TreeForm<A>::Plain, typename TreeForm<B>::Plain>;
  static void write(const std::pair<A, B>& values, Tree& to) {
    TreeForm<A>::write(values.first, to);
    TreeForm<B>::write(values.second, to);
  }
  static Plain read(TreeReader& from) { return Plain{TreeForm<A>::read(from), TreeForm<B>::read(from)}; }
};

template <typename T>
using PlainOf = typename TreeForm<typename std::decay<T>::type>::Plain;
template <typename F, typename... Arguments>
using PlainResult = PlainOf<decltype(std::declval<F&>()(std::declval<Arguments>()...))>;

template <typename... Values>
Tree treeOf(const Values&... values) {
  Tree tree;
  static_cast<void>(std::initializer_list<int>{0, (TreeForm<Values>::write(values, tree), 0)...});
  return tree;
}

template <typename T>
T fromTree(const Tree& tree) {
  TreeReader reader(tree);
  return TreeForm<T>::read(reader);
}

/// Calls a function with the values of these types that a tree holds.
template <typename... Types>
struct TreeCall {
  template <typename F, typename... Known>
  static Tree of(F& function, TreeReader& /*from*/, Known&... known) {
    return treeOf(function(known...));
  }
};

template <typename Next, typename... Types>
struct TreeCall<Next, Types...> {
  template <typename F, typename... Known>
  static Tree of(F& function, TreeReader& from, Known&... known) {
    Next next = TreeForm<Next>::read(from);
    return TreeCall<Types...>::of(function, from, known..., next);
  }
};

/// `F` may be a reference.
template <typename F, typename... Types>
struct OnTree {
  Tree operator()(const Tree& tree) {
    TreeReader reader(tree);
    return TreeCall<Types...>::of(function, reader);
  }

  F function;
};

}  // namespace detail
}  // namespace af
#endif
