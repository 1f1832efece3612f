#include "api/cpp/signal/transform.h"

#include <af/signal.h>

#include <list>

#include "api/cpp/linear_algebra/matrices.h"
#include "array/evaluation.h"
#include "backend/fourier.h"
#include "backend/support.h"
#include "backend/trace.h"
#include "graph/recorder.h"
#include "transforms/formula.h"

namespace fuse::api {
namespace {

using backend::Fourier;
using backend::FourierData;
using backend::Transform;
using Kind = Transform::Kind;

struct Plan {
  Device* device = nullptr;
  backend::Queue queue = nullptr;  ///< A vendor's plan may not run on two at once.
  Transform transform;
  std::unique_ptr<backend::FourierPlan> vendors;
  std::mutex in_use;
};

/// The plans that ran last, of all devices and threads. None keeps a workspace between runs.
class PlanCache {
 public:
  /// A plan that is not in the cache yet lacks its vendor's part.
  std::shared_ptr<Plan> find(Device& device, const Transform& transform) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(plans_, [&](const auto& plan) {
      return plan->device == &device && plan->queue == device.queue() && plan->transform == transform;
    });
    if (found != plans_.end())
      plans_.splice(plans_.begin(), plans_, found);
    else
      plans_.emplace_front(new Plan{&device, device.queue(), transform, nullptr, {}}, destroy);
    return plans_.front();
  }

  void trim() {
    // Destroying a plan waits for its device, and so comes after unlocking.
    std::list<std::shared_ptr<Plan>> dropped;
    const std::scoped_lock lock(mutex_);
    while (plans_.size() > limit) dropped.splice(dropped.end(), plans_, std::prev(plans_.end()));
  }

  std::atomic<std::size_t> limit = 32;

 private:
  static void destroy(Plan* plan) noexcept try {
    const std::unique_ptr<Plan> owned(plan);
    // Queued work may still read its tables.
    plan->device->streams.finish_all();
  } catch (const std::exception&) {
    return;  // The device's next user meets the fault again.
  }

  std::mutex mutex_;
  std::list<std::shared_ptr<Plan>> plans_;  ///< The last used first.
};

const Fourier& fourier_on(const char* function, Device& device) {
  const auto* const calls = vendor_calls<Fourier>(device);
  if (calls == nullptr)
    fail(AF_ERR_NOT_CONFIGURED,
         "{}: this build has no FFT library for the {} backend; install FFTW (CPU), cuFFT (CUDA) or VkFFT "
         "(OpenCL), and build again",
         function, device.backend_title);
  return *calls;
}

/// Axes of extent 1 are left out, as they transform to themselves.
Transform describe(Kind kind, af_dtype type, const Shape& shape, int rank) {
  Transform transform{.kind = kind, .is_double = is_double(type)};
  for (int axis = 0; axis < rank; ++axis)
    if (shape[axis] > 1) transform.extents[transform.rank++] = shape[axis];
  transform.signals = shape.elements() / transform.signal_elements();
  return transform;
}

Transform describe_axis(Kind kind, af_dtype type, const Shape& shape, int axis) {
  return {.kind = kind,
          .is_double = is_double(type),
          .rank = 1,
          .extents = {shape[axis], 1, 1},
          .signals = shape.elements_from(axis) / shape[axis],
          .interleaved = shape.elements() / shape.elements_from(axis)};
}

void run_plan(Plan& plan, const Fourier& calls, const FourierData& data) {
  const std::scoped_lock lock(plan.in_use);
  const backend::Workspace workspace = workspace_on(*plan.device);
  if (!plan.vendors) {
    trace(Channel::Jit, "planning {} transforms of {} elements",
          plan.transform.signals * plan.transform.interleaved, plan.transform.signal_elements());
    try {
      plan.vendors = calls.plan(workspace, plan.transform, data);
    } catch (const af::exception& error) {
      if (error.err() != AF_ERR_NO_MEM) throw;
      plan.device->allocator().collect();
      plan.vendors = calls.plan(workspace, plan.transform, data);
    }
  }
  plan.vendors->run(workspace, data);
}

/// Both are dense and aligned. They may lie in the same memory.
void run_transform(const char* function, Transform transform, const NodePtr& in, const NodePtr& out) {
  Device& device = *in->device;
  transform.in_place = address_of(*in) == address_of(*out);
  const Fourier& calls = fourier_on(function, device);
  auto& cache = immortal<PlanCache>();
  try {
    run_plan(*cache.find(device, transform), calls, {data_of(in), data_of(out)});
  } catch (const af::exception& error) {
    cache.trim();
    fail(error.err(), "{}: cannot transform {} {}: {}", function, in->type, in->shape, error.message());
  }
  cache.trim();
  if (device.synchronous) device.synchronize();
}

void run_transform(const char* function, Kind kind, int rank, const NodePtr& in, const NodePtr& out) {
  run_transform(function, describe(kind, in->type, kind == Kind::ToReal ? out->shape : in->shape, rank), in,
                out);
}

bool is_aligned(const Node& stored) { return address_of(stored) % FourierData::kAlignment == 0; }

NodePtr aligned(const NodePtr& in) { return dense_and_aligned(in, FourierData::kAlignment); }

Kind kind_of(Direction direction) { return direction == Direction::Forward ? Kind::Forward : Kind::Inverse; }

bool has_real_transform(const char* function, Device& device, std::int64_t length) {
  return length > 1 && !fourier_on(function, device).is_basic();
}

NodePtr conjugate(const NodePtr& in) { return graph::apply(Fn::Conjugate, in); }

/// The conjugates of the opposite frequencies along the axes in [first, rank).
NodePtr opposites(const NodePtr& spectrum, int first, int rank) {
  View opposite;
  for (int axis = first; axis < rank; ++axis) {
    opposite.offset[axis] = spectrum->shape[axis];
    opposite.step[axis] = -1;
    opposite.border[axis] = Border::Wrap;
  }
  return conjugate(graph::view(spectrum, spectrum->shape, opposite));
}

/// Adds the frequencies that `half_spectrum` leaves out. They are a view, and so fuse with their reader.
NodePtr whole_spectrum(const NodePtr& half, int rank, std::int64_t length) {
  const std::int64_t missing = length - half->shape[0];
  if (missing == 0) return half;
  return graph::join(std::array{half, opposites(graph::slice(half, 0, missing, missing, -1), 1, rank)}, 0);
}

/// Along axis 0, frequency 0 and the last one of an even `length` are their own opposites. cuFFT's result is
/// undefined unless they are conjugate-symmetric, so this drops the part that no real signal has.
void make_symmetric(const NodePtr& half, int rank, std::int64_t length) {
  View ends;
  ends.step[0] = length / 2;
  const Shape shape = half->shape.with(0, length % 2 == 0 ? 2 : 1);
  const NodePtr halved = writable_copy(scaled(graph::view(half, shape, ends), 0.5));
  evaluate_into(graph::apply(Fn::Add, halved, opposites(halved, 1, rank)),
                graph::layout_of(*half->stored(), shape, ends));
}

/// `in_direction(in, direction)` for an `in` that varies. Its adjoint is the transform in the other
/// direction.
NodePtr transform_with_derivative(const char* function, const NodePtr& in, Direction direction,
                                  const std::function<NodePtr(const NodePtr&, Direction)>& in_direction) {
  const Direction other = direction == Direction::Forward ? Direction::Inverse : Direction::Forward;
  return graph::apply_linear(
      function, in, [=](const NodePtr& x) { return in_direction(x, direction); },
      [=](const NodePtr& x) { return in_direction(x, other); });
}

/// The routine of a transform along the first axes, by which `real_part_of_transform` knows one.
struct RunTransform {
  void operator()(Routine::Nodes in, Routine::Nodes out) const {
    run_transform(function, kind, rank, aligned(in[0]), out[0]);
  }

  const char* function;
  Kind kind;
  int rank;
};

NodePtr call_transform(const RunTransform& run, const NodePtr& signal, std::vector<Routine::Result> results) {
  return graph::call(*signal->device, {"fft", std::move(results), run}, {&signal, 1}).front();
}

/// The transform spoils its input.
std::vector<Routine::Result> results_of_real_signal(const Node& half, std::int64_t length) {
  return {{real_type(half.type), half.shape.with(0, length)}, {half.type, half.shape, 0}};
}

/// The inputs of a pending `fn` that nothing but `node` holds, or else none. Only under `graph_mutex`.
std::span<const NodePtr> inputs_of_private(Fn fn, const NodePtr& node) {
  const auto* const function = std::get_if<Elementwise>(&node->operation());
  return function != nullptr && function->fn == fn && node.use_count() == 1 ? node->inputs()
                                                                            : std::span<const NodePtr>();
}

/// The inverse of `scaled`, for a complex value whose parts nothing else holds. The factor is null if there
/// is none. Only under `graph_mutex`.
std::pair<const NodePtr&, NodePtr> unscaled(const NodePtr& node) {
  const auto parts = inputs_of_private(Fn::MakeComplex, node);
  if (parts.empty()) return {node, nullptr};
  const auto re = inputs_of_private(Fn::Mul, parts[0]), im = inputs_of_private(Fn::Mul, parts[1]);
  if (re.empty() || im.empty()) return {node, nullptr};
  const auto whole = inputs_of_private(Fn::Real, re[0]), again = inputs_of_private(Fn::Imag, im[0]);
  if (whole.empty() || again.empty() || whole[0] != again[0] || whole[0]->shape != node->shape)
    return {node, nullptr};
  return {whole[0], re[1]};
}

/// Each frequency of a half spectrum times `factor`, if it also stands for an opposite one that is left out.
NodePtr pairs_scaled(const NodePtr& half, std::int64_t length, double factor) {
  const transforms::Formula frequency =
      transforms::positions_along(*half->device, graph::index_type(length), 0, half->shape[0]);
  return choose((frequency > 0) & (frequency < std::ceil(static_cast<double>(length) / 2)),
                scaled(half, factor), half);
}

}  // namespace

bool can_transform(Device& device) try {
  return vendor_calls<Fourier>(device) != nullptr;
} catch (const af::exception& error) {
  if (error.err() != AF_ERR_LOAD_LIB) throw;
  return false;
}

NodePtr transform(const char* function, const NodePtr& in, int rank, Direction direction) {
  if (graph::varies(in))
    return transform_with_derivative(function, in, direction, [=](const NodePtr& x, Direction way) {
      return transform(function, x, rank, way);
    });
  Device& device = *in->device;
  if (!is_complex(in->type) && has_real_transform(function, device, in->shape[0])) {
    const NodePtr forward = whole_spectrum(half_spectrum(function, in, rank), rank, in->shape[0]);
    return direction == Direction::Forward ? forward : conjugate(forward);
  }
  NodePtr signal = graph::cast(in, complex_type(in->type));
  if (signal_size(in->shape, rank) == 1) return signal;
  Routine::Result spectrum{signal->type, signal->shape};
  if (fourier_on(function, device).is_basic()) spectrum.starts_as = 0;
  return call_transform({function, kind_of(direction), rank}, signal, {spectrum});
}

bool can_transform_axis(const char* function, const NodePtr& in, int axis) {
  return fourier_on(function, *in->device)
      .takes_interleaved(describe_axis(Kind::Forward, in->type, in->shape, axis));
}

NodePtr transform_axis(const char* function, const NodePtr& in, int axis, Direction direction) {
  if (graph::varies(in))
    return transform_with_derivative(function, in, direction, [=](const NodePtr& x, Direction way) {
      return transform_axis(function, x, axis, way);
    });
  const NodePtr signal = graph::cast(in, complex_type(in->type));
  Routine::Result spectrum{signal->type, signal->shape};
  // What must be computed anyway may as well be written where the result will be.
  if (signal->stored() == nullptr) spectrum.starts_as = 0;
  return call_routine("fft", spectrum, {signal},
                      [function, transform = describe_axis(kind_of(direction), in->type, in->shape, axis)](
                          Routine::Nodes operands, const NodePtr& out) {
                        run_transform(function, transform, aligned(operands[0]), out);
                      });
}

void transform_in_place(const char* function, af::array& in, int rank, Direction direction) {
  if (signal_size(node_of(in)->shape, rank) == 1) return;
  // Neither a derivative nor a compiled function sees what a vendor's call writes.
  if (node_of(in)->awaits_call() || graph::Recorder::following({&node_of(in), 1}) != nullptr) {
    in(af::span, af::span) = wrap(transform(function, node_of(in), rank, direction));
    return;
  }
  if (own_storage(function, in).offset != 0 || !is_aligned(*node_of(in)))
    repoint(in, writable_copy(node_of(in), Holder::Array));
  run_transform(function, kind_of(direction), rank, node_of(in), node_of(in));
}

NodePtr half_spectrum(const char* function, const NodePtr& signal, int rank) {
  if (const std::int64_t length = signal->shape[0]; graph::varies(signal))
    return graph::apply_linear(
        function, signal, [=](const NodePtr& x) { return half_spectrum(function, x, rank); },
        [=](const NodePtr& half) {
          return real_signal(function, pairs_scaled(half, length, 0.5), rank, length);
        });
  const Shape shape = signal->shape.with(0, signal->shape[0] / 2 + 1);
  if (!has_real_transform(function, *signal->device, signal->shape[0]))
    return resized(transform(function, signal, rank, Direction::Forward), shape);
  return call_transform({function, Kind::FromReal, rank}, signal, {{complex_type(signal->type), shape}});
}

NodePtr real_signal(const char* function, const NodePtr& half, int rank, std::int64_t length) {
  if (graph::varies(half))
    return graph::apply_linear(
        function, half, [=](const NodePtr& x) { return real_signal(function, x, rank, length); },
        [=](const NodePtr& x) { return pairs_scaled(half_spectrum(function, x, rank), length, 2); });
  const af_dtype type = real_type(half->type);
  if (!has_real_transform(function, *half->device, length))
    return graph::apply({Fn::Real}, type,
                        transform(function, whole_spectrum(half, rank, length), rank, Direction::Inverse));
  const auto to_real = [function, rank, length](Routine::Nodes in, Routine::Nodes out) {
    make_symmetric(in[0], rank, length);
    run_transform(function, Kind::ToReal, rank, in[0], out[0]);
  };
  return graph::call(*half->device, {"fft", results_of_real_signal(*half, length), to_real}, {&half, 1})
      .front();
}

NodePtr real_part_of_transform(const NodePtr& result) {
  // A smaller transform takes less time than recording the extra work.
  constexpr std::int64_t kFewestElements = 1 << 14;
  if (result->elements < kFewestElements || graph::Recorder::following({&result, 1}) != nullptr)
    return nullptr;
  std::unique_lock lock(graph_mutex());
  const auto [whole, factor] = unscaled(result);
  const auto* const call = std::get_if<Call>(&whole->operation());
  const auto* const run = call != nullptr ? call->routine->run.target<RunTransform>() : nullptr;
  if (run == nullptr || run->kind != Kind::Inverse || whole.use_count() > (factor ? 2 : 1)) return nullptr;
  const RunTransform to_real{run->function, Kind::ToReal, run->rank};
  const NodePtr spectrum = whole->inputs()[0];
  lock.unlock();
  const std::int64_t length = spectrum->shape[0];
  if (!has_real_transform(to_real.function, *spectrum->device, length)) return nullptr;
  // The real part of a signal has the conjugate-symmetric part of its spectrum.
  const NodePtr halved = scaled(spectrum, 0.5);
  const Shape shape = spectrum->shape.with(0, length / 2 + 1);
  const NodePtr half =
      graph::apply(Fn::Add, resized(halved, shape), resized(opposites(halved, 0, to_real.rank), shape));
  const NodePtr signal = call_transform(to_real, half, results_of_real_signal(*half, length));
  return factor ? graph::apply(Fn::Mul, signal, factor) : signal;
}

bool has_cosine_transform(const char* function, const NodePtr& in, int axis) {
  return fourier_on(function, *in->device)
      .takes_cosines(describe_axis(Kind::ToCosines, in->type, in->shape, axis));
}

NodePtr cosine_transform(const char* function, const NodePtr& in, int axis, Direction direction,
                         std::array<double, 2> weights) {
  if (graph::varies(in))
    return transform_with_derivative(function, in, direction, [=](const NodePtr& x, Direction way) {
      return cosine_transform(function, x, axis, way, weights);
    });
  Transform transform = describe_axis(direction == Direction::Forward ? Kind::ToCosines : Kind::FromCosines,
                                      in->type, in->shape, axis);
  transform.weights = weights;
  return call_routine(function, {in->type, in->shape}, {in},
                      [function, transform](Routine::Nodes operands, const NodePtr& out) {
                        run_transform(function, transform, aligned(operands[0]), out);
                      },
                      {static_cast<double>(axis), weights[0], weights[1]});
}

af::array shifted_by_half(const af::array& in, Axes axes, int sign) {
  const NodePtr& node = node_of(in);
  if (in.isempty()) return in;
  View map;
  map.border.fill(Border::Wrap);
  for (int axis = 0; axis < kMaxRank; ++axis)
    if (axes[axis]) map.offset[axis] = -sign * (node->shape[axis] / 2);
  return wrap(graph::view(node, node->shape, map));
}

NodePtr resized(const NodePtr& in, const Shape& shape) {
  View padded;
  padded.border.fill(Border::Zero);
  return graph::view(in, shape, padded);
}

NodePtr scaled(const NodePtr& in, double factor) {
  if (factor == 1) return in;
  if (!is_complex(in->type)) return graph::apply(Fn::Mul, in, graph::constant_like(in, factor));
  const auto part = [&](Fn fn) { return scaled(graph::apply({fn}, real_type(in->type), in), factor); };
  return graph::apply({Fn::MakeComplex}, in->type, part(Fn::Real), part(Fn::Imag));
}

}  // namespace fuse::api

void af::setFFTPlanCacheSize(size_t plans) {
  auto& cache = fuse::immortal<fuse::api::PlanCache>();
  cache.limit = plans;
  cache.trim();
}
