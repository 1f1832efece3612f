#include <af/arith.h>
#include <af/constants.h>
#include <af/random.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "array/calls.h"
#include "array/checks.h"
#include "backend/per_thread.h"
#include "kernels/mersenne.h"
#include "runtime/device_manager.h"
#include "transforms/compile.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

struct State {
  randomEngineType type = AF_RANDOM_ENGINE_DEFAULT;
  std::uint64_t seed = 0;
  std::uint64_t counter = 0;  ///< Of Philox and Threefry.
  NodePtr rings = nullptr;    ///< The Mersenne Twister's streams, once it has been used.
  std::uint64_t words_twisted = 0;
};

struct Sequence {
  std::mutex mutex;
  State state;
  bool was_made_in_trace = transforms::is_compiling();
};

/// A plain call would start the sequence afresh each time, while a replay goes on with it.
[[noreturn]] void refuse_seed_in_trace() {
  fail(AF_ERR_NOT_SUPPORTED,
       "compile: the function makes or seeds a random engine, which its calls would not do again; do that "
       "outside it");
}

/// What an `af_random_engine` points to.
using Handle = std::shared_ptr<Sequence>;

Handle& handle_of(const randomEngine& engine) { return *static_cast<Handle*>(engine.get()); }

/// Calls `use` on the engine's state, which no other thread touches meanwhile.
template <typename Use>
auto with_state(const randomEngine& engine, Use use) {
  Sequence& sequence = *handle_of(engine);
  const std::scoped_lock lock(sequence.mutex);
  return use(sequence.state);
}

randomEngineType checked_engine(randomEngineType type) {
  if (type != AF_RANDOM_ENGINE_PHILOX && type != AF_RANDOM_ENGINE_THREEFRY &&
      type != AF_RANDOM_ENGINE_MERSENNE)
    fail(AF_ERR_ARG, "randomEngine: {} is not a type of engine", static_cast<int>(type));
  return type;
}

Handle start(randomEngineType type, std::uint64_t seed) {
  Handle sequence = std::make_shared<Sequence>();
  sequence->state = {.type = checked_engine(type), .seed = seed};
  return sequence;
}

/// A thread's engines, one for each device.
struct DefaultEngines {
  /// The first thread to need one starts from 0. The others' seeds lie far from each other and from the small
  /// ones that users choose.
  static std::uint64_t next_seed() {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    static std::atomic<std::uint64_t> threads = 0;
    return threads++ * kGoldenRatio;
  }

  std::uint64_t first_seed = next_seed();
  std::map<const Device*, randomEngine> engines;
};

randomEngine& default_engine(const Device& device = active_device()) {
  auto& [first_seed, engines] = per_thread<DefaultEngines>();
  return engines.try_emplace(&device, AF_RANDOM_ENGINE_DEFAULT, first_seed).first->second;
}

/// The next `count` words of the Mersenne Twister. Philox fills its first state.
NodePtr twisted_words(Device& device, State& state, std::int64_t count) {
  using Twister = kernels::mersenne_kernels<float, 0>;
  constexpr std::int64_t kRound = std::int64_t{Twister::kStreams} * Twister::kRun;
  if (!state.rings)
    state.rings = writable_copy(
        graph::random(device, u32, Shape(Twister::kRing, Twister::kStreams), {.seed = state.seed}));
  if (state.rings->device != &device) state.rings = writable_copy(move_to(device, state.rings));
  state.rings->stored()->buffer->order_write();
  NodePtr words = uninitialised(device, u32, Shape(count));
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t part = std::min<std::int64_t>(count - done, kRound - state.words_twisted % kRound);
    kernels::twist<>(device, {part, 32}, state.words_twisted, data_of<std::uint32_t>(state.rings),
                     data_of<std::uint32_t>(words) + done);
    state.words_twisted += part;
    done += part;
  }
  return words;
}

/// Elements 0, 2, 4... and elements 1, 3, 5... of a column.
std::pair<array, array> deinterleave(const NodePtr& pairs) {
  const auto from = [&](int first) { return wrap(graph::slice(pairs, 0, first, pairs->elements / 2, 2)); };
  return {from(0), from(1)};
}

/// A u32 for each of `count` values of a real `type`, or a u64 if that has 64 bits.
array twisted_bits(Device& device, State& state, dtype type, std::int64_t count) {
  if (size_of(type) < 8) return wrap(twisted_words(device, state, count));
  const auto [high, low] = deinterleave(twisted_words(device, state, 2 * count));
  return high.as(u64) << 32 | low;
}

/// The middle of the interval of (0, 1) that `bits` stand for.
array fraction(const array& bits) {
  return bits.type() == u64 ? (bits.as(f64) + 0.5) * 0x1p-64 : (bits.as(f32) + 0.5) * 0x1p-32;
}

array twisted_column(Device& device, State& state, dtype type, std::int64_t count, bool normal) {
  if (is_complex(type)) {
    const auto [re, im] =
        deinterleave(node_of(twisted_column(device, state, real_type(type), 2 * count, normal)));
    return complex(re, im);
  }
  const array bits = twisted_bits(device, state, type, normal ? 2 * count : count);
  if (normal) {
    const auto [turns, tail] = deinterleave(node_of(fraction(bits)));
    return (sqrt(-2 * log(tail)) * sin(2 * Pi * turns)).as(type);
  }
  if (is_floating(type)) return min(1 - fraction(bits), just_below_one(type)).as(type);
  return (type == b8 ? bits & 1 : bits).as(type);
}

/// Where the next `words` numbers of a Philox or Threefry engine start.
Random advance(State& state, std::int64_t words) {
  return {.seed = state.seed, .counter = std::exchange(state.counter, state.counter + words)};
}

/// What each call of a compiled function draws from. The default engine is that of the thread which calls.
transforms::Draw draws_from(const randomEngine& engine, af::randomEngineType type, Device& device,
                            std::int64_t words) {
  const bool is_default = handle_of(engine) == handle_of(default_engine(device));
  if (!is_default && handle_of(engine)->was_made_in_trace) refuse_seed_in_trace();
  return [engine, type, is_default, &device, words] {
    return with_state(is_default ? default_engine(device) : engine, [&](State& state) {
      if (state.type != type)
        fail(AF_ERR_ARG,
             "compile: the random engine's type has changed since the function was traced; compile it again");
      return advance(state, words);
    });
  };
}

/// The numbers are fixed here, though those that come from counters are computed later.
array draw(const char* function, const auto& extents, dtype type, bool normal, const randomEngine& engine) {
  if (!is_floating(checked_type(function, type)) && normal)
    fail(AF_ERR_TYPE, "{}: needs a floating type, but got {}", function, type);
  const Shape shape = checked_shape(function, extents);
  if (shape.elements() == 0 && shape.has_declared_rank()) return wrap(graph::empty(type, shape));
  if (shape.elements() == 0) fail(AF_ERR_SIZE, "{}: the shape {} has no elements", function, shape);
  Device& device = active_device();
  return wrap(with_state(engine, [&](State& state) {
    if (state.type == AF_RANDOM_ENGINE_MERSENNE && transforms::is_compiling())
      fail(AF_ERR_NOT_SUPPORTED, "compile: {} cannot use the Mersenne Twister here; use Philox or Threefry",
           function);
    if (state.type == AF_RANDOM_ENGINE_MERSENNE)
      return graph::reshape(node_of(twisted_column(device, state, type, shape.elements(), normal)), shape);
    const std::int64_t words = shape.elements() * (is_complex(type) ? 2 : 1);
    Random numbers = transforms::is_compiling() ? Random{.is_per_call = true} : advance(state, words);
    numbers.generator = state.type == AF_RANDOM_ENGINE_PHILOX ? Generator::Philox : Generator::Threefry;
    numbers.normal = normal;
    NodePtr node = graph::random(device, type, shape, numbers);
    if (numbers.is_per_call) transforms::note_draw(node, draws_from(engine, state.type, device, words));
    return node;
  }));
}

}  // namespace

randomEngine::randomEngine(randomEngineType type, unsigned long long seed)
    : handle_(new Handle(start(type, seed))) {}

randomEngine::randomEngine(af_random_engine handle) : handle_(handle) {
  check_pointer("randomEngine", "the handle", handle);
}

randomEngine::randomEngine(const randomEngine& other) : handle_(new Handle(handle_of(other))) {}

randomEngine& randomEngine::operator=(const randomEngine& other) {
  if (this != &other) handle_of(*this) = handle_of(other);
  return *this;
}

randomEngine::~randomEngine() { delete static_cast<Handle*>(handle_); }

void randomEngine::setType(randomEngineType type) {
  with_state(*this, [&](State& state) { state.type = checked_engine(type); });
}

randomEngineType randomEngine::getType() const {
  return with_state(*this, [](const State& state) { return state.type; });
}

void randomEngine::setSeed(unsigned long long seed) {
  if (transforms::is_compiling()) refuse_seed_in_trace();
  with_state(*this, [&](State& state) { state = {.type = state.type, .seed = seed}; });
}

unsigned long long randomEngine::getSeed() const {
  return with_state(*this, [](const State& state) { return state.seed; });
}

randomEngine getDefaultRandomEngine() { return default_engine(); }
void setDefaultRandomEngineType(randomEngineType type) { default_engine().setType(type); }
void setSeed(unsigned long long seed) { default_engine().setSeed(seed); }
unsigned long long getSeed() { return default_engine().getSeed(); }

array randu(const dim4& dims, dtype type) { return randu(dims, type, default_engine()); }
array randn(const dim4& dims, dtype type) { return randn(dims, type, default_engine()); }

array randu(const dim4& dims, dtype type, randomEngine& engine) {
  return draw("randu", dims, type, false, engine);
}

array randn(const dim4& dims, dtype type, randomEngine& engine) {
  return draw("randn", dims, type, true, engine);
}

template <>
array randu(const shape& extents, dtype type, randomEngine& engine) {
  return draw("randu", extents, type, false, engine);
}
template <>
array randn(const shape& extents, dtype type, randomEngine& engine) {
  return draw("randn", extents, type, true, engine);
}
template <>
array randu(const shape& extents, dtype type) {
  return randu(extents, type, default_engine());
}
template <>
array randn(const shape& extents, dtype type) {
  return randn(extents, type, default_engine());
}

}  // namespace af
