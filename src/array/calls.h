// For the routines that end fusion: portable kernels and vendor calls. See graph/routine.h.
#pragma once

#include <bit>

#include "array/storage.h"
#include "backend/vendor.h"
#include "graph/routine.h"
#include "graph/rule.h"
#include "runtime/device.h"

namespace fuse::api {

/// The address on its device of a stored node's first element, or null for a null node.
template <typename T = void>
T* data_of(const NodePtr& node) {
  return node ? std::bit_cast<T*>(address_of(*node)) : nullptr;
}

/// The one result of a routine, on the device of its first operand.
NodePtr call_routine(const char* name, const Routine::Result& result, std::initializer_list<NodePtr> operands,
                     std::function<void(Routine::Nodes in, const NodePtr& out)> write,
                     std::vector<double> numbers = {});

/// For a `function` with steps on the host, on operands that `await_call`: each call of the compiled function
/// then runs it on their values. It gives those `results`.
NodeList in_each_call(const char* name, std::vector<Routine::Result> results, const NodeList& operands,
                      std::function<NodeList(Routine::Nodes)> function);

/// The same values, which once they are needed are stored without gaps, so that no reader recomputes them.
/// They have elements.
std::vector<NodePtr> unfused(std::span<const NodePtr> values);
af::array unfused(const af::array& value);

/// `parts` along `axis`, as for `graph::join`. Each is copied in a launch of its own, so that the kernels are
/// the same however many there are. A long list is joined at once.
NodePtr join_unfused(std::span<const NodePtr> parts, int axis);

/// A dense copy that the caller may overwrite.
NodePtr writable_copy(const NodePtr& in, Holder holder = Holder::Scratch);
/// `in` if it is stored without gaps, or else a copy that is. In a function that is being compiled, that
/// waits.
NodePtr dense(const NodePtr& in);

/// The same value on `device`. Unless the two are peers, it goes through the host, and so waits.
NodePtr move_to(Device& device, const NodePtr& in);

/// Null if the device lacks the family.
template <typename Family>
const Family* vendor_calls(Device& device) {
  return static_cast<const Family*>(device.driver->vendor_calls(Family::kFamily));
}

/// Says that the library with `family` was left out of the build, as `AF_ERR_NOT_CONFIGURED`.
[[noreturn]] void fail_not_built(const char* function, const Device& device, std::string_view family);

/// Where an operation that needs a family of calls runs: on its arrays' device, or, if that lacks the family,
/// on the host. The trace then says so.
class CallingDevice {
 public:
  /// \throws af::exception `AF_ERR_NOT_CONFIGURED` if the host lacks the family too.
  CallingDevice(const char* function, Device& home, std::string_view family);

  NodePtr fetch(const NodePtr& in) const { return move_to(*device_, in); }
  af::array deliver(const NodePtr& result) const { return wrap(move_to(*home_, result)); }

 private:
  Device *home_, *device_;
};

/// Its scratch memory returns to the pool along with it.
backend::Workspace workspace_on(Device& device);

/// Runs `call(workspace, job)` of a family that the device has.
template <typename Family, typename Job>
void run(Device& device, void (Family::*call)(const backend::Workspace&, const Job&) const,
         const std::type_identity_t<Job>& job) {
  (vendor_calls<Family>(device)->*call)(workspace_on(device), job);
  if (device.synchronous) device.synchronize();
}

}  // namespace fuse::api
