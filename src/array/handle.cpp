#include "array/handle.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "array/policy.h"
#include "array/sparse.h"
#include "backend/support.h"
#include "graph/recycling.h"

namespace fuse::api {
namespace {

/// The array that a slice was taken from, for as long as that lives.
struct Origin {
  std::weak_ptr<af_array> parent;
  SliceWriter write;
};

/// What an `af_array` points to.
class Handle {
 public:
  /// \param node For a sparse matrix, its outline.
  explicit Handle(NodePtr node, std::shared_ptr<const Sparse> sparse = nullptr)
      : node_(std::move(node)), sparse_(std::move(sparse)) {
    node_->count_handles(1);
  }
  Handle(const Handle& other) : Handle(other.node_, other.sparse_) { origin = other.origin; }
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    node_->count_handles(-1);
    if (assignments > 0) node_->set_assigned(Node::Assigned::Earlier);
    delete self_.load(std::memory_order_acquire);
  }

  static void* operator new(std::size_t /*bytes*/) { return Recycling<Handle>::allocate(1); }
  static void operator delete(void* handle) {
    Recycling<Handle>::deallocate(static_cast<Handle*>(handle), 1);
  }

  const NodePtr& node() const { return node_; }
  const Sparse* sparse() const { return sparse_.get(); }
  void swap(Handle& other) noexcept {
    node_.swap(other.node_);
    sparse_.swap(other.sparse_);
    std::swap(is_lender, other.is_lender);
    std::swap(assignments, other.assignments);
  }

  /// It expires with the handle. Several threads may ask at once.
  std::weak_ptr<af_array> self() {
    if (std::shared_ptr<af_array>* known = self_.load(); known == nullptr) {
      auto* const made = new std::shared_ptr(std::make_shared<af_array>(this));
      if (!self_.compare_exchange_strong(known, made)) delete made;
    }
    return *self_.load();
  }

  std::shared_ptr<const Origin> origin;
  // A copy inherits neither of these.
  bool is_lender = false;
  std::int64_t assignments =
      0;  ///< How many its array has had, unless this value does not count as assigned.

 private:
  NodePtr node_;
  std::shared_ptr<const Sparse> sparse_;
  std::atomic<std::shared_ptr<af_array>*> self_ = nullptr;
};

/// Null stands for the empty array.
const Handle& handle_at(af_array handle) {
  struct Empty {
    Handle handle{graph::empty(f32)};
  };
  return handle != nullptr ? *static_cast<const Handle*>(handle) : immortal<Empty>().handle;
}

[[noreturn, gnu::cold]] void refuse(const Sparse& matrix) {
  fail(AF_ERR_ARG,
       "this function needs a dense array, but got a sparse one ({} {} {}); convert it with dense",
       name_of(matrix.storage), matrix.outline->type, matrix.shape());
}

}  // namespace

const NodePtr& node_of(af_array handle) {
  const Handle& held = handle_at(handle);
  if (held.sparse() != nullptr) refuse(*held.sparse());
  return held.node();
}

const Sparse* sparse_of(const af::array& array) { return handle_at(af::detail::handleOf(array)).sparse(); }

const NodePtr& outline_of(const af::array& array) { return handle_at(af::detail::handleOf(array)).node(); }

af::array wrap(std::shared_ptr<const Sparse> matrix) {
  NodePtr outline = matrix->outline;
  return af::array(new Handle(std::move(outline), std::move(matrix)));
}

af::array wrap(NodePtr node) {
  admit(node);
  const bool is_lender = node->is_lent() && node.use_count() == 1;
  auto* const handle = new Handle(std::move(node));
  handle->is_lender = is_lender;
  return af::array(handle);
}

void repoint(const af::array& array, NodePtr node) {
  Handle& own = *static_cast<Handle*>(array.get());
  Handle other(std::move(node));
  other.is_lender = own.is_lender;
  other.swap(own);
}

void change(af_array handle, const std::function<void(af::array&)>& body) {
  // A copy would share the memory, and so keep `body` from writing to it in place.
  struct Loan {
    Handle& owner;
    af::array value{};
    ~Loan() { owner.swap(*static_cast<Handle*>(value.get())); }
  } loan{*static_cast<Handle*>(handle)};
  loan.owner.swap(*static_cast<Handle*>(loan.value.get()));
  body(loan.value);
}

void set_origin(const af::array& slice, const af::array& parent, SliceWriter write) {
  static_cast<Handle*>(slice.get())->origin =
      std::make_shared<Origin>(Origin{static_cast<Handle*>(parent.get())->self(), std::move(write)});
}

void overwrite(af_array target, const af::array& value) {
  // The target goes first, as it then no longer shares the parent's memory.
  change(target, [&](af::array& own) { own(af::span, af::span) = value; });
  const std::shared_ptr<const Origin> origin = handle_at(target).origin;
  if (const std::shared_ptr<af_array> parent = origin ? origin->parent.lock() : nullptr)
    change(*parent, [&](af::array& whole) { origin->write(whole, value); });
}

bool is_lender(const af::array& array) { return handle_at(af::detail::handleOf(array)).is_lender; }

void make_lender(const af::array& array) { static_cast<Handle*>(array.get())->is_lender = true; }

void* allocate_host(std::size_t bytes) {
  void* const memory = std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) fail(AF_ERR_NO_MEM, "cannot allocate {} bytes on the host", bytes);
  return memory;
}

char* copy_to_host_string(const std::string& text) {
  return static_cast<char*>(std::memcpy(allocate_host(text.size() + 1), text.c_str(), text.size() + 1));
}

}  // namespace fuse::api

namespace af {

using fuse::api::Handle;
using fuse::api::node_of;

array::array(const array& other)
    : handle_(other.handle_ != nullptr ? new Handle(fuse::api::handle_at(other.handle_)) : nullptr) {}

array::~array() { delete static_cast<Handle*>(handle_); }

array& array::operator=(const array& other) { return *this = array(other); }

array& array::operator=(array&& other) noexcept {
  if (this == &other) return *this;
  // Only work that still reads the old value may keep it alive.
  const std::weak_ptr<fuse::Node> previous = fuse::api::outline_of(*this);
  const bool was_empty = handle_ == nullptr;
  const std::int64_t earlier = was_empty ? 0 : static_cast<Handle*>(handle_)->assignments;
  set(std::exchange(other.handle_, nullptr));
  if (handle_ == nullptr || issparse()) return *this;
  try {
    auto& own = *static_cast<Handle*>(handle_);
    if (was_empty && !fuse::api::may_be_from_loop(*own.node())) return *this;
    own.assignments = std::max(own.assignments, earlier) + 1;
    if (fuse::api::note_assignment(own.node(), own.assignments))
      fuse::api::cut_loop(own.node(), previous.lock());
  } catch (const std::exception&) {
    return *this;  // The value stays pending, and whoever needs it meets the error again.
  }
  return *this;
}

bool array::issparse() const { return fuse::api::sparse_of(*this) != nullptr; }

af_array array::get() const {
  if (handle_ == nullptr) handle_ = new Handle(node_of(*this));
  return handle_;
}

void array::set(af_array handle) {
  if (handle != handle_) delete static_cast<Handle*>(std::exchange(handle_, handle));
}

}  // namespace af
