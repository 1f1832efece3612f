// A program with its own function of each name that we add to ArrayFire's. It is only compiled, with and
// without USES_NAMESPACE. A call that found our function would be ambiguous, or would not give an `Own`.
#include <arrayfuse.h>

#ifdef USES_NAMESPACE
using namespace af;
using Dim = int;
using Real = double;
#else
// Ours must then stay out of a call even if they fit its arguments better.
using Dim = unsigned;
using Real = float;
#endif

struct Own {};
using In = const af::array&;

Own backendReports();
Own borrowArray(const af::dim4&, float*);
Own borrowArray(const af::dim4&, void*, af::dtype);
Own checkpoint(In);
Own clearKernelCache();
Own compile(In);
Own customGradient(In, In);
Own eigh(In);
Own eigh(af::array&, af::array&, In);
Own einsum(const char*, In, In);
Own expandDims(In, Dim);
Own explain(In);
Own fftShift(In, Dim = 0);
Own fromDLPack(DLManagedTensor*);
Own fromDLPackVersioned(DLManagedTensorVersioned*);
Own gather(In, In, Dim);
Own gradient(In);
Own ifftShift(In, Dim = 0);
Own imageMemBytes(const void*, size_t*);
Own jitStats();
Own jvp(In, In, In);
Own kernelCacheReport();
Own loadMatrixMarket(const char*);
Own loadNpy(const char*);
Own memoryToRead(af::array&);
Own memoryToWrite(af::array&);
Own permute(In, const std::vector<int>&);
Own reduce(In, Dim, Real, af::array (*)(In, In));
Own repeat(Dim, Real, In);
Own saveMatrixMarket(const char*, In);
Own saveNpy(const char*, In);
Own scatter(af::array&, In, In, Dim);
Own squeeze(In);
Own stopGradient(In);
Own toBackend(In, af::Backend);
Own toDLPack(In);
Own toDLPackVersioned(In);
Own toDevice(In, Dim);
Own valueAndGradient(In);
Own vjp(In, In, In);
// From the headers for numerical work.
Own besselI0(In);
Own besselI1(In);
Own besselJ1(In);
Own bicgstab(In, In);
Own blackmanWindow(dim_t);
Own butterworth(Dim, const std::vector<double>&);
Own elementsAt(In, const std::vector<af::array>&);
Own fftAlong(In, const std::vector<int>&);
Own fftFrequencies(dim_t);
Own fftShiftAlong(In, const std::vector<int>&);
Own firDesign(In, const std::vector<double>&);
Own hammingWindow(dim_t);
Own idct(In);
Own ifftAlong(In, const std::vector<int>&);
Own ifftShiftAlong(In, const std::vector<int>&);
Own istft(In, In, dim_t);
Own kaiserWindow(dim_t, Real);
Own lstsq(af::array&, af::array&, In, In);
Own qrThin(af::array&, af::array&, In);
Own quantiles(In, const std::vector<double>&);
Own randomIntegers(long long, long long, const af::dim4&);
Own randomPermutation(dim_t);
Own sosFilter(In, In);
Own svdThin(af::array&, af::array&, af::array&, In);
Own weightedHistogram(In, In, dim_t, Real, Real);
Own linspace(Real, Real, dim_t);
Own meshgrid(const std::vector<af::array>&);
Own quantile(In, Real);
Own searchSorted(In, In);
Own bincount(In);
Own logSumExp(In);
Own softmax(In);
Own signum(In);
Own erfinv(In);
Own digamma(In);
Own besselJ0(In);
Own singularValues(In);
Own eig(In);
Own eig(af::array&, af::array&, In);
Own expm(In);
Own cg(In, In);
Own gmres(In, In);
Own dct(In);
Own stft(In, In, dim_t);
Own hannWindow(dim_t);
Own filtfilt(In, In);
Own resample(In, Dim, Dim);
// From the header for files.
Own countImagePages(const char*);
Own csvColumnNames(const char*);
Own listArrays(const char*);
Own loadCsv(const char*);
Own loadImagePage(const char*, Dim);
Own readArrayPart(const char*, const char*, const std::vector<af::seq>&);
Own saveArrays(const char*, const std::vector<af::NamedArray>&);
Own saveCsv(const char*, In);
// These add overloads to ArrayFire's names.
using Dims = const std::vector<int>&;
using Extents = const af::shape&;
Own allTrue(In, Dims);
Own anyTrue(In, Dims);
Own count(In, Dims);
Own max(In, Dims);
Own mean(In, Dims);
Own median(In, Dims);
Own min(In, Dims);
Own product(In, Dims);
Own shift(In, Dims);
Own sum(In, Dims);
Own stdev(In, af_var_bias, Dims);
Own var(In, af_var_bias, Dims);
Own moddims(In, Extents);
Own pad(In, Extents, Extents, af::borderType);
Own randn(Extents);
Own randu(Extents);
Own range(Extents);
Own tile(In, Extents);
// These are in af::detail, which an array's base class must not bring in either.
Own correlation(In, In);
Own sumAll(In);

std::vector<Own> calls(af::array& a, float* memory, size_t* size) {
  return {backendReports(),
          borrowArray(a.dims(), memory),
          borrowArray(a.dims(), memory, f32),
          checkpoint(a),
          clearKernelCache(),
          compile(a),
          customGradient(a, a),
          eigh(a),
          eigh(a, a, a),
          einsum("i,i", a, a),
          expandDims(a, 0),
          explain(a),
          fftShift(a),
          fromDLPack(nullptr),
          fromDLPackVersioned(nullptr),
          gather(a, a(0), 0),
          gradient(a),
          ifftShift(a, 0),
          imageMemBytes(memory, size),
          jitStats(),
          jvp(a, a, a),
          kernelCacheReport(),
          loadMatrixMarket(""),
          loadNpy(""),
          memoryToRead(a),
          memoryToWrite(a),
          permute(a, {1, 0}),
          reduce(a, 0, 0.0, af::max),
          repeat(0, 1.0, a),
          saveMatrixMarket("", a),
          saveNpy("", a),
          scatter(a, a, a, 0),
          squeeze(a),
          stopGradient(a),
          valueAndGradient(a),
          vjp(a, a, a),
          toBackend(a, AF_BACKEND_CPU),
          toDLPack(a),
          toDLPackVersioned(a),
          toDevice(a, 0),
          correlation(a, a),
          sumAll(a)};
}

std::vector<Own> files(In a) {
  return {countImagePages(""),
          csvColumnNames(""),
          listArrays(""),
          loadCsv(""),
          loadImagePage("", 0),
          readArrayPart("", "", {af::span}),
          saveArrays("", {{"a", a}}),
          saveCsv("", a)};
}

std::vector<Own> numerics(In a, af::array& out) {
  return {besselI0(a),
          besselI1(a),
          besselJ1(a),
          bicgstab(a, a),
          blackmanWindow(4),
          butterworth(2, {0.5}),
          elementsAt(a, {a}),
          fftAlong(a, {0}),
          fftFrequencies(4),
          fftShiftAlong(a, {0}),
          firDesign(a, {0.5}),
          hammingWindow(4),
          idct(a),
          ifftAlong(a, {0}),
          ifftShiftAlong(a, {0}),
          istft(a, a, 1),
          kaiserWindow(4, 1.0),
          lstsq(out, out, a, a),
          qrThin(out, out, a),
          quantiles(a, {0.5}),
          randomIntegers(0, 1, a.dims()),
          randomPermutation(4),
          sosFilter(a, a),
          svdThin(out, out, out, a),
          weightedHistogram(a, a, 2, 0.0, 1.0),
          linspace(0.0, 1.0, 5),
          meshgrid({a, a}),
          quantile(a, 0.5),
          searchSorted(a, a),
          bincount(a),
          logSumExp(a),
          softmax(a),
          signum(a),
          erfinv(a),
          digamma(a),
          besselJ0(a),
          singularValues(a),
          eig(a),
          eig(out, out, a),
          expm(a),
          cg(a, a),
          gmres(a, a),
          dct(a),
          stft(a, a, 1),
          hannWindow(4),
          filtfilt(a, a),
          resample(a, 1, 2)};
}

std::vector<Own> overloads(In a, Dims dims, Extents shape) {
  return {allTrue(a, dims),
          anyTrue(a, dims),
          count(a, dims),
          max(a, dims),
          mean(a, dims),
          median(a, dims),
          min(a, dims),
          product(a, dims),
          shift(a, dims),
          sum(a, dims),
          stdev(a, AF_VARIANCE_SAMPLE, dims),
          var(a, AF_VARIANCE_SAMPLE, dims),
          moddims(a, shape),
          pad(a, shape, shape, AF_PAD_ZERO),
          randn(shape),
          randu(shape),
          range(shape),
          tile(a, shape)};
}

// A switch over ArrayFire's types is still complete.
#pragma GCC diagnostic error "-Wswitch"
int is_known(af::dtype type) {
  switch (type) {
    case f32:
    case c32:
    case f64:
    case c64:
    case b8:
    case s32:
    case u32:
    case u8:
    case s64:
    case u64:
    case s16:
    case u16:
    case f16:
    case s8: return 1;
  }
  return 0;
}

// <arrayfuse.h> also has the classes that <arrayfire.h> leaves out.
static_assert(std::is_copy_constructible<af::Kernel>::value, "");
static_assert(std::is_copy_constructible<af::Stream>::value, "");
