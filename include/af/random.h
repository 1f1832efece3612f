/// \file
/// Random numbers. A seed gives the same uniform values on every backend.
/// \ingroup random
#pragma once

#include <af/array.h>
#include <af/defines.h>

/// A handle to an `af::randomEngine`, for C.
typedef void* af_random_engine;

#ifdef __cplusplus

namespace af {

/// A sequence of random numbers, which its copies share. Any thread may draw from it, on any device.
class AFAPI randomEngine {
 public:
  /// A new sequence from `seed`. Philox and Threefry fuse with what uses their numbers. The Mersenne Twister
  /// runs at the call, and its values differ from ArrayFire's.
  /// \throws exception `AF_ERR_ARG` for an unknown type.
  explicit randomEngine(randomEngineType type = AF_RANDOM_ENGINE_DEFAULT, unsigned long long seed = 0);
  /// Takes over a handle from the C interface, which must not be null.
  randomEngine(af_random_engine handle);
  /// Shares the sequence of `other`, so a draw from either moves both on.
  randomEngine(const randomEngine& other);
  /// Shares the sequence of `other` from now on.
  randomEngine& operator=(const randomEngine& other);
  /// Lets go of the sequence. Arrays that were drawn from it keep their values.
  ~randomEngine();

  /// Changes the generator, and keeps the seed. Call `setSeed` to restart the sequence too.
  /// \throws exception `AF_ERR_ARG` for an unknown type.
  void setType(randomEngineType type);
  /// The generator in use.
  randomEngineType getType() const;

  /// Restarts the sequence from `seed`.
  /// \throws exception `AF_ERR_NOT_SUPPORTED` inside a function that `af::compile` traces.
  void setSeed(unsigned long long seed);
  /// The seed that the sequence last started from.
  unsigned long long getSeed() const;
  /// The handle for the C interface, which stays this engine's.
  af_random_engine get() const { return handle_; }
  /// Gives up the handle without releasing it. The engine can then only be destroyed.
  af_random_engine release() noexcept {
    af_random_engine handle = handle_;
    handle_ = nullptr;
    return handle;
  }

 private:
  af_random_engine handle_;
};

/// The engine that this thread uses on the active device when it is given none. It starts as Philox. The
/// first thread to use one starts from seed 0, and each later thread from a seed of its own.
AFAPI randomEngine getDefaultRandomEngine();

/// Changes the generator of `af::getDefaultRandomEngine`.
/// \throws exception `AF_ERR_ARG` for an unknown type.
AFAPI void setDefaultRandomEngineType(randomEngineType type);

/// An array of uniform random values, from `engine` or else the default one.
///
/// Floating values, and both parts of complex ones, are at least 0 and below 1. Integers cover their whole
/// range, and b8 is 0 or 1. The values are fixed at the call, whenever they are computed.
/// \throws exception `AF_ERR_SIZE` if the shape has no elements.
AFAPI array randu(const dim4& dims, dtype type = f32);
AFAPI array randu(const dim4& dims, dtype type, randomEngine& engine);
inline array randu(dim_t d0, dtype type = f32) { return randu(dim4(d0), type); }
inline array randu(dim_t d0, dim_t d1, dtype type = f32) { return randu(dim4(d0, d1), type); }
inline array randu(dim_t d0, dim_t d1, dim_t d2, dtype type = f32) { return randu(dim4(d0, d1, d2), type); }
inline array randu(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype type = f32) {
  return randu(dim4(d0, d1, d2, d3), type);
}

/// An array of normal random values with mean 0 and variance 1, from `engine` or else the default one. Each
/// part of a complex value is drawn so.
/// \throws exception `AF_ERR_TYPE` unless the type is floating; `AF_ERR_SIZE` if the shape has no elements.
AFAPI array randn(const dim4& dims, dtype type = f32);
AFAPI array randn(const dim4& dims, dtype type, randomEngine& engine);
inline array randn(dim_t d0, dtype type = f32) { return randn(dim4(d0), type); }
inline array randn(dim_t d0, dim_t d1, dtype type = f32) { return randn(dim4(d0, d1), type); }
inline array randn(dim_t d0, dim_t d1, dim_t d2, dtype type = f32) { return randn(dim4(d0, d1, d2), type); }
inline array randn(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype type = f32) {
  return randn(dim4(d0, d1, d2, d3), type);
}

/// Restarts this thread's default engine on the active device, so that the same draws give the same values
/// again.
/// \throws exception `AF_ERR_NOT_SUPPORTED` inside a function that `af::compile` traces.
AFAPI void setSeed(unsigned long long seed);
/// The seed that this thread's default engine on the active device last started from.
AFAPI unsigned long long getSeed();

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The C form of `af::randu`.
AFAPI af_err af_randu(af_array* out, unsigned count, const dim_t* extents, af_dtype type);
/// The C form of `af::randn`.
AFAPI af_err af_randn(af_array* out, unsigned count, const dim_t* extents, af_dtype type);
/// The C form of `af::randu`, with an engine.
AFAPI af_err af_random_uniform(af_array* out, unsigned count, const dim_t* extents, af_dtype type,
                               af_random_engine engine);
/// The C form of `af::randn`, with an engine.
AFAPI af_err af_random_normal(af_array* out, unsigned count, const dim_t* extents, af_dtype type,
                              af_random_engine engine);
/// The C form of `af::setSeed`.
AFAPI af_err af_set_seed(unsigned long long seed);
/// The C form of `af::getSeed`.
AFAPI af_err af_get_seed(unsigned long long* seed);

/// A new `af::randomEngine`, to be given to `af_release_random_engine`.
AFAPI af_err af_create_random_engine(af_random_engine* engine, af_random_engine_type type,
                                     unsigned long long seed);
/// A new handle to the same sequence, to be released by itself.
AFAPI af_err af_retain_random_engine(af_random_engine* out, af_random_engine engine);
/// Gives up a handle to an engine.
AFAPI af_err af_release_random_engine(af_random_engine engine);

/// The C form of `af::getDefaultRandomEngine`. The handle stays this thread's, and releasing it does nothing.
/// Retain it to keep it.
AFAPI af_err af_get_default_random_engine(af_random_engine* engine);
/// The C form of `af::setDefaultRandomEngineType`.
AFAPI af_err af_set_default_random_engine_type(af_random_engine_type type);
/// The C form of `af::randomEngine::setType`.
AFAPI af_err af_random_engine_set_type(af_random_engine* engine, af_random_engine_type type);
/// The C form of `af::randomEngine::getType`.
AFAPI af_err af_random_engine_get_type(af_random_engine_type* type, af_random_engine engine);
/// The C form of `af::randomEngine::setSeed`.
AFAPI af_err af_random_engine_set_seed(af_random_engine* engine, unsigned long long seed);
/// The C form of `af::randomEngine::getSeed`.
AFAPI af_err af_random_engine_get_seed(unsigned long long* seed, af_random_engine engine);

#ifdef __cplusplus
}
#endif
