/// \file
/// The array class, its operators and evaluation.
///
/// The operators work on each pair of elements. Two arrays are converted to their common type, which is the
/// later one of b8, s8, u8, s16, u16, s32, u32, s64, u64, f16 or bf16, f32, f64, c32 and c64. The exceptions
/// are that f64 with c32 gives c64, and f16 with bf16 gives f32. Two arrays also broadcast: along each
/// dimension their extents are equal, or one of them is 1 and is stretched (`AF_ERR_SIZE`).
///
/// A parameter of the type `detail::Scalar` takes a number of any C++ type. In arithmetic, it takes the
/// precision of a floating array. Beside integers it keeps its own type, with `double` as f32.
/// \ingroup arrays
#pragma once

#include <af/callback.h>
#include <af/defines.h>
#include <af/device.h>
#include <af/exception.h>
#include <af/index.h>
#include <af/scalar.h>
#include <af/seq.h>
#include <af/util.h>
#include <af/dim4.hpp>
#include <af/traits.hpp>

#ifdef __cplusplus
#include <initializer_list>
#include <type_traits>
#include <vector>

struct _cl_mem;

namespace af {

namespace detail {

inline af_array handleOf(const array& a);
AFAPI array fromMemory(const dim4& dims, dtype type, const void* data, source where);

/// The element type of a container that has `data()` and `size()`, such as `std::vector` or `std::span`.
template <typename Container, typename = decltype(std::declval<Container&>().size())>
using ElementOf = typename std::remove_cv<
    typename std::remove_pointer<decltype(std::declval<Container&>().data())>::type>::type;

template <typename Element>
Element* typedMemory(void* memory) {
  return static_cast<Element*>(memory);
}
template <>
inline _cl_mem** typedMemory<_cl_mem*>(void* memory) {
  return new _cl_mem*(static_cast<_cl_mem*>(memory));
}

AFAPI void describe(std::ostream& out, const array& in);

// Calls with an array among their arguments search its base's namespace, so this one has no functions.
namespace bases {

// See af/shape.h.
class shape;

/// The questions about shape and type that an array and a part of one both answer. Programs never name it.
template <typename Self>
class Queries {
 public:
  /// The number of elements times the size of one.
  size_t bytes() const { return static_cast<size_t>(self().elements()) * getSizeOf(self().type()); }

  /// Whether there are no elements.
  bool isempty() const { return self().elements() == 0; }
  /// Whether there is exactly one element.
  bool isscalar() const { return self().elements() == 1; }
  /// Whether exactly one extent is above 1, and none is 0.
  bool isvector() const { return liesAlong(self().numdims() - 1); }
  /// Whether it is a vector along dimension 0.
  bool iscolumn() const { return liesAlong(0); }
  /// Whether it is a vector along dimension 1.
  bool isrow() const { return liesAlong(1); }

  /// Whether the type is b8.
  bool isbool() const { return is(b8); }
  /// Whether the type is f16.
  bool ishalf() const { return is(f16); }
  /// Whether the type is f32 or c32.
  bool issingle() const { return is(f32) || is(c32); }
  /// Whether the type is f64 or c64.
  bool isdouble() const { return is(f64) || is(c64); }
  /// Whether the type is c32 or c64.
  bool iscomplex() const { return is(c32) || is(c64); }
  /// Whether the type is any but c32 and c64.
  bool isreal() const { return !iscomplex(); }
  /// Whether the type is f16, bf16, f32 or f64.
  bool isrealfloating() const { return is(f16) || is(kBf16) || is(f32) || is(f64); }
  /// Whether the type is f16, bf16, f32, f64, c32 or c64.
  bool isfloating() const { return isrealfloating() || iscomplex(); }
  /// Whether the type is a signed or an unsigned integer, which b8 is not.
  bool isinteger() const { return !isfloating() && !isbool(); }

 private:
  Queries() = default;
  friend Self;

  const Self& self() const { return static_cast<const Self&>(*this); }
  bool is(dtype type) const { return self().type() == type; }
  bool liesAlong(unsigned dim) const {
    return self().elements() > 1 && self().dims(dim) == self().elements();
  }
};

}  // namespace bases

template <typename T>
using IfShape = typename std::enable_if<std::is_same<T, bases::shape>::value>::type;
template <typename T>
using IfInt = typename std::enable_if<std::is_same<T, int>::value>::type;

AFAPI array fromMemory(const bases::shape& extents, dtype type, const void* data, source where);

}  // namespace detail

/// Up to eight dimensions of one element type, in column-major order, on one device.
///
/// An array is a value: changing it never changes a copy, a slice or an expression made from it before.
/// Operations only record what to compute, and report wrong shapes and types at once. The work runs on
/// `eval` or when the host reads the result. Any number of threads may read one array at the same time.
class AFAPI array : public detail::bases::Queries<array> {
 public:
  class array_proxy;

  /// An empty f32 array.
  array() = default;
  /// The same value as `other`. No element is copied until one of the two is changed.
  array(const array& other);
  /// Takes the value of `other`, and leaves that empty.
  array(array&& other) noexcept : handle_(other.handle_) { other.handle_ = nullptr; }
  /// Takes over a handle from the C interface, which it will release.
  explicit array(af_array handle) : handle_(handle) {}
  /// Lets go of the value. Its memory returns to the pool once nothing else needs it.
  ~array();

  /// An array of this shape and type on the active device, whose values are yet to be assigned.
  explicit array(const dim4& dims, dtype type = f32);
  explicit array(dim_t d0, dtype type = f32) : array(dim4(d0), type) {}
  explicit array(dim_t d0, dim_t d1, dtype type = f32) : array(dim4(d0, d1), type) {}
  explicit array(dim_t d0, dim_t d1, dim_t d2, dtype type = f32) : array(dim4(d0, d1, d2), type) {}
  explicit array(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype type = f32)
      : array(dim4(d0, d1, d2, d3), type) {}

  /// A copy of the host's `data`, which is in column-major order. `Element` decides the type, as
  /// `af::dtype_traits` says.
  ///
  /// With `afDevice` there is no copy: the array takes the device's memory over, and frees it unless it is
  /// locked or came from `af::allocV2`. To keep the memory yours, use `af::borrowArray`.
  /// \throws exception `AF_ERR_SIZE` if the shape has no elements; `AF_ERR_ARG` if `data` is null, or is
  /// device memory that is not aligned for its type.
  template <typename Element>
  explicit array(const dim4& dims, const Element* data, source where = afHost)
      : array(detail::fromMemory(dims, detail::dtypeOf<Element>(), data, where)) {}
  template <typename Element>
  explicit array(dim_t d0, const Element* data, source where = afHost) : array(dim4(d0), data, where) {}
  template <typename Element>
  explicit array(dim_t d0, dim_t d1, const Element* data, source where = afHost)
      : array(dim4(d0, d1), data, where) {}
  template <typename Element>
  explicit array(dim_t d0, dim_t d1, dim_t d2, const Element* data, source where = afHost)
      : array(dim4(d0, d1, d2), data, where) {}
  template <typename Element>
  explicit array(dim_t d0, dim_t d1, dim_t d2, dim_t d3, const Element* data, source where = afHost)
      : array(dim4(d0, d1, d2, d3), data, where) {}

  /// A column of `values`, whose C++ type decides the array's: `array{1, 2}` is s32, and `array{1.f, 2.f}` is
  /// f32.
  template <typename Element, typename = typename std::enable_if<std::is_fundamental<Element>::value>::type>
  array(std::initializer_list<Element> values) : array(dim4(static_cast<dim_t>(values.size())), values) {}

  /// An array of this shape, with the `values` in column-major order.
  /// \throws exception `AF_ERR_SIZE` unless there is one value for each element.
  template <typename Element, typename = typename std::enable_if<std::is_fundamental<Element>::value>::type>
  array(const dim4& dims, std::initializer_list<Element> values)
      : array(filledBy(dims, values.size()), values.begin()) {}

  /// A column with a copy of a `std::vector`, a `std::span` or the like.
  template <typename Container, typename Element = detail::ElementOf<const Container>,
            typename = typename dtype_traits<Element>::base_type>
  explicit array(const Container& values) : array(dim4(static_cast<dim_t>(values.size())), values) {}

  /// A copy of a `std::vector`, a `std::span` or the like, which fills this shape in column-major order.
  /// \throws exception `AF_ERR_SIZE` unless there is one value for each element.
  template <typename Container, typename Element = detail::ElementOf<const Container>,
            typename = typename dtype_traits<Element>::base_type>
  array(const dim4& dims, const Container& values)
      : array(filledBy(dims, values.size()).elements() == 0 ? array(dims, detail::dtypeOf<Element>())
                                                            : array(dims, values.data())) {}

  /// An array with an `af::shape` of any rank, whose values are yet to be assigned.
  template <typename Shape, typename = detail::IfShape<Shape>>
  explicit array(const Shape& extents, dtype type = f32) : array(unassigned(extents, type)) {}
  /// An array with an `af::shape` of any rank, from memory as with an `af::dim4`.
  template <typename Shape, typename Element, typename = detail::IfShape<Shape>>
  explicit array(const Shape& extents, const Element* data, source where = afHost)
      : array(detail::fromMemory(extents, detail::dtypeOf<Element>(), data, where)) {}
  /// An array with an `af::shape` of any rank, from a container as with an `af::dim4`.
  template <typename Shape, typename Container, typename Element = detail::ElementOf<const Container>,
            typename = detail::IfShape<Shape>>
  array(const Shape& extents, const Container& values)
      : array(filledBy(extents, values.size()), values.data()) {}

  /// The elements of `input` in another shape, as `af::moddims` gives them.
  /// \throws exception `AF_ERR_SIZE` if the number of elements differs.
  array(const array& input, const dim4& dims);
  array(const array& input, dim_t d0, dim_t d1 = 1, dim_t d2 = 1, dim_t d3 = 1)
      : array(input, dim4(d0, d1, d2, d3)) {}

  /// Takes the value, the shape and the type of `other`. No element is copied.
  array& operator=(const array& other);
  /// Takes the value, the shape and the type of `other`, which may be a temporary.
  array& operator=(array&& other) noexcept;

  /// Fills the array with a number, and keeps its shape and type.
  /// \throws exception `AF_ERR_TYPE` for a complex number in a real array.
  array& operator=(const detail::Scalar& value);

  /// `*this = *this + value`, so the array takes the common type and the broadcast shape.
  array& operator+=(const array& value);
  /// `*this = *this - value`, so the array takes the common type and the broadcast shape.
  array& operator-=(const array& value);
  /// `*this = *this * value`, so the array takes the common type and the broadcast shape.
  array& operator*=(const array& value);
  /// `*this = *this / value`, so the array takes the common type and the broadcast shape.
  array& operator/=(const array& value);

  /// Adds a number to each element. The array keeps its type, to which the result is converted as by `as`.
  /// \throws exception `AF_ERR_TYPE` for a complex number with a real array.
  array& operator+=(const detail::Scalar& value);
  /// Subtracts a number from each element. Types and errors are as for `+=`.
  array& operator-=(const detail::Scalar& value);
  /// Multiplies each element by a number. Types and errors are as for `+=`, so `x *= 0.5` halves integers.
  array& operator*=(const detail::Scalar& value);
  /// Divides each element by a number. Types and errors are as for `+=`.
  array& operator/=(const detail::Scalar& value);

  /// Each element subtracted from 0, in the same type. Unsigned integers wrap.
  array operator-() const;
  /// Whether each element is zero, as b8.
  array operator!() const;

  /// Each integer with its bits flipped. For b8 it is `!`.
  /// \throws exception `AF_ERR_TYPE` for a floating type.
  array operator~() const;

  /// The handle for the C interface, which stays this array's.
  af_array get() const;
  /// Releases the present value and takes over `handle`.
  void set(af_array handle);
  /// Gives up the handle without releasing it, and leaves this array empty.
  af_array release() noexcept {
    af_array handle = handle_;
    handle_ = nullptr;
    return handle;
  }

  /// The type of the elements.
  dtype type() const;

  /// The extents of the first four dimensions.
  /// \throws exception `AF_ERR_SIZE` if the array needs more than four.
  dim4 dims() const;

  /// The extent of dimension `dim`, at any rank.
  /// \throws exception `AF_ERR_ARG` for a dimension that the array cannot have.
  dim_t dims(unsigned dim) const;
  /// The extents at any rank. It needs `<arrayfuse.h>`.
  detail::bases::shape shape() const;
  /// The number of elements, which is the product of the extents.
  dim_t elements() const;
  /// The number of dimensions up to the last whose extent is not 1: at least 1, but 0 with no elements.
  unsigned numdims() const;
  /// Whether it is a sparse matrix, as `af::sparse` makes them.
  bool issparse() const;

  /// How many elements of a dense array are not zero. It waits for the device. For a sparse matrix, use
  /// `af::sparseGetNNZ`.
  int nonzeros() const;

  /// Starts computing the value, and keeps it in memory. On a GPU it does not wait. Programs seldom need it,
  /// as a value is computed when it is read.
  void eval() const;
  /// The same value in memory of its own, which lets go of the parent of a slice.
  array copy() const;

  /// The elements converted to another type.
  ///
  /// A floating type rounds to nearest, an integer type truncates, and b8 is 1 for any value but 0. A complex
  /// value gives an integer type its magnitude.
  /// \throws exception `AF_ERR_TYPE` from a complex type to a real floating one; take `af::real` or `af::abs`
  /// instead.
  array as(dtype type) const;
  /// The transpose, which swaps dimensions 0 and 1.
  array T() const;
  /// The conjugate transpose, which for a real array is the transpose.
  array H() const;

  /// Computes the array, and copies its elements to `destination` in column-major order. That needs room for
  /// `bytes()`, and gets the array's own type.
  void host(void* destination) const;

  /// A new copy of all elements on the host, to be given to `af::freeHost`.
  /// \throws exception `AF_ERR_TYPE` unless `Element` is exactly the array's type.
  template <typename Element>
  Element* host() const {
    return static_cast<Element*>(hostCopy(detail::dtypeOf<Element>()));
  }

  /// Copies all elements to a `std::span`, a `std::vector` or the like, in column-major order.
  /// \throws exception `AF_ERR_TYPE` unless it has exactly the array's type; `AF_ERR_SIZE` unless it has as
  /// many elements.
  template <typename Container, typename Element = detail::ElementOf<Container>>
  void copyTo(Container&& destination) const {
    readAll(destination.data(), destination.size(), detail::dtypeOf<Element>());
  }

  /// All elements in a new vector, in column-major order.
  /// \throws exception `AF_ERR_TYPE` unless `Element` is exactly the array's type.
  template <typename Element>
  std::vector<Element> toVector() const {
    std::vector<Element> values(static_cast<size_t>(elements()));
    copyTo(values);
    return values;
  }

  /// The first element, on the host. It waits for the device.
  /// \throws exception `AF_ERR_TYPE` unless `Element` is exactly the array's type; `AF_ERR_SIZE` if the array
  /// is empty.
  template <typename Element>
  Element scalar() const {
    Element first{};
    readFirst(&first, detail::dtypeOf<Element>());
    return first;
  }

  /// Locks the array, waits for the device, and returns its elements there, which you may write to. They are
  /// aligned to at least 16 bytes, unless the memory was yours. On OpenCL the result is a `cl_mem`, and
  /// `device<cl_mem>()` returns a pointer to one, for you to delete. Call `unlock` when you are done. An
  /// empty array gives null.
  template <typename Element>
  Element* device() const {
    return detail::typedMemory<Element>(devicePointer());
  }

  /// Evaluates the array into memory that no earlier copy or expression shares. Until `unlock`, that memory
  /// does not move and is not reused, even after the array is gone; `freeV2` then frees it.
  void lock() const;

  /// Gives the memory back to the library after `lock` or `device`. It does nothing if the array is not
  /// locked.
  void unlock() const;
  /// Whether `lock` or `device` has been called, and `unlock` not since.
  bool isLocked() const;
  /// The size in bytes of the buffer that holds the array, or 0 while it is yet to be computed.
  size_t allocated() const;

  /// Replaces the first `bytes` bytes of the array with `data`, from the host or the device. Nothing is
  /// converted.
  /// \throws exception `AF_ERR_SIZE` if the array has fewer bytes.
  template <typename Element>
  void write(const Element* data, size_t bytes, source where = afHost) {
    writeBytes(data, bytes, where);
  }

  /// The part that one index selects, to be read or assigned to. The index runs along a vector. Over any
  /// other array it runs in memory order, and gives a column. See `af::index` for the kinds of index.
  /// \throws exception `AF_ERR_SIZE` for a position past the end; `AF_ERR_ARG` for one before the start, or a
  /// range that runs against its step.
  array_proxy operator()(const index& i0);
  const array_proxy operator()(const index& i0) const;

  /// The part that one index for each dimension selects. Missing indices take whole dimensions, and a single
  /// position leaves an extent of 1. Lists in several dimensions select each combination. Errors are as with
  /// one index.
  array_proxy operator()(const index& i0, const index& i1, const index& i2 = span, const index& i3 = span);
  const array_proxy operator()(const index& i0, const index& i1, const index& i2 = span,
                               const index& i3 = span) const;
  /// The same for arrays of more than four dimensions.
  array_proxy operator()(const index& i0, const index& i1, const index& i2, const index& i3, const index& i4,
                         const index& i5 = span, const index& i6 = span, const index& i7 = span);
  const array_proxy operator()(const index& i0, const index& i1, const index& i2, const index& i3,
                               const index& i4, const index& i5 = span, const index& i6 = span,
                               const index& i7 = span) const;

  /// The part at one position along dimension 0: `a(position, span)`.
  array_proxy row(int position);
  /// The part at one position along dimension 1: `a(span, position)`.
  array_proxy col(int position);
  /// The part at one position along dimension 2: `a(span, span, position)`.
  array_proxy slice(int position);
  /// One row of a constant array, for reading.
  const array_proxy row(int position) const;
  /// One column of a constant array, for reading.
  const array_proxy col(int position) const;
  /// One slice of a constant array, for reading.
  const array_proxy slice(int position) const;

  /// The rows from `first` to `last`, both included.
  array_proxy rows(int first, int last);
  /// The columns from `first` to `last`, both included.
  array_proxy cols(int first, int last);
  /// The slices along dimension 2 from `first` to `last`, both included.
  array_proxy slices(int first, int last);
  /// Those rows of a constant array, for reading.
  const array_proxy rows(int first, int last) const;
  /// Those columns of a constant array, for reading.
  const array_proxy cols(int first, int last) const;
  /// Those slices of a constant array, for reading.
  const array_proxy slices(int first, int last) const;

 private:
  void* devicePointer() const;
  static array unassigned(const detail::bases::shape& extents, dtype type);
  static dim4 filledBy(const dim4& dims, size_t values);
  static detail::bases::shape filledBy(const detail::bases::shape& extents, size_t values);
  void* hostCopy(dtype type) const;
  void readAll(void* destination, size_t count, dtype type) const;
  void readFirst(void* destination, dtype type) const;
  void writeBytes(const void* data, size_t bytes, source where);
  array_proxy part(const index& i0) const;
  array_proxy part(const index& i0, const index& i1, const index& i2 = span, const index& i3 = span) const;
  array_proxy part(const index& i0, const index& i1, const index& i2, const index& i3, const index& i4,
                   const index& i5, const index& i6, const index& i7) const;

  friend af_array detail::handleOf(const array& a);
  /// Null stands for the empty array, so that making one needs neither memory nor a device.
  mutable af_array handle_ = nullptr;
};

inline af_array detail::handleOf(const array& a) { return a.handle_; }

/// A part of an array, as indexing gives it. It reads as an array, and assigning to it changes the parent. It
/// must not outlive the parent, so keep a part in an `af::array` and not in an `auto` variable.
class AFAPI array::array_proxy : public detail::bases::Queries<array_proxy> {
 public:
  /// Marks the class, so that a part can serve as an index.
  using IsPartOfArray = void;

  /// The part of `parent` that `indices` select. Programs index the array instead.
  /// \param indices One for each of the four dimensions.
  /// \param linear Whether the first index alone applies, to the elements in memory order.
  array_proxy(array& parent, const af_index_t* indices, bool linear = false);
  /// The same, with one index for each of the first `count` dimensions, of which there may be eight.
  array_proxy(array& parent, size_t count, const af_index_t* indices);
  /// Refers to the same part of the same parent.
  array_proxy(const array_proxy& other);
  /// Leaves the parent as it is.
  ~array_proxy();

  /// The value that the part has now. Later changes to the parent do not reach it.
  operator array() const;

  /// Writes `value` to this part of the parent, converted to the parent's type.
  ///
  /// The value broadcasts to the part, and a vector part also takes any vector of its length. An empty value
  /// writes nothing. Of several writes to one place the last wins, and a listed position outside the array is
  /// skipped.
  /// \throws exception `AF_ERR_SIZE` if the shape does not fit; `AF_ERR_TYPE` if only one side is complex;
  /// `AF_ERR_ARG` if the types differ and an array is among the indices.
  array_proxy& operator=(const array& value);
  array_proxy& operator=(const array_proxy& value);

  /// Fills the part with a number.
  /// \throws exception `AF_ERR_TYPE` for a complex number in a real array.
  array_proxy& operator=(const detail::Scalar& value);
  /// Adds `value` to the part. It broadcasts as for `=`, and the parent keeps its type.
  array_proxy& operator+=(const array& value);
  /// Subtracts `value` from the part, by the rules of `+=`.
  array_proxy& operator-=(const array& value);
  /// Multiplies the part by `value`, by the rules of `+=`.
  array_proxy& operator*=(const array& value);
  /// Divides the part by `value`, by the rules of `+=`.
  array_proxy& operator/=(const array& value);
  /// Adds a number to the part. The parent keeps its type.
  array_proxy& operator+=(const detail::Scalar& value);
  /// Subtracts a number from the part. The parent keeps its type.
  array_proxy& operator-=(const detail::Scalar& value);
  /// Multiplies the part by a number. The parent keeps its type.
  array_proxy& operator*=(const detail::Scalar& value);
  /// Divides the part by a number. The parent keeps its type.
  array_proxy& operator/=(const detail::Scalar& value);

  /// A handle to the value that the part has now, which stays this proxy's.
  af_array get() const;
  /// The parent's type.
  dtype type() const;

  /// The part's four extents. With a mask among the indices, any question about the shape waits for the
  /// device.
  dim4 dims() const;
  /// The part's extent along `dim`.
  dim_t dims(unsigned dim) const;
  /// The part's extents at any rank.
  detail::bases::shape shape() const;
  /// The number of elements in the part.
  dim_t elements() const;
  /// `af::array::numdims` of the part.
  unsigned numdims() const;
  /// `af::array::allocated` of the part.
  size_t allocated() const { return array(*this).allocated(); }
  /// Always false, as a sparse matrix cannot be indexed.
  bool issparse() const { return false; }  // NOLINT(readability-convert-member-functions-to-static)

  /// `af::array::eval` of the part.
  void eval() const { array(*this).eval(); }
  /// The part's value in memory of its own.
  array copy() const { return array(*this).copy(); }
  /// The part converted to another type, as by `af::array::as`.
  array as(dtype type) const { return array(*this).as(type); }
  /// The part's transpose.
  array T() const { return array(*this).T(); }
  /// The part's conjugate transpose.
  array H() const { return array(*this).H(); }
  /// Each element of the part subtracted from 0.
  array operator-() const { return -array(*this); }
  /// Whether each element of the part is zero, as b8.
  array operator!() const { return !array(*this); }
  /// Each integer of the part with its bits flipped.
  array operator~() const { return ~array(*this); }

  /// Copies the part to the host, as `af::array::host` does.
  void host(void* destination) const { array(*this).host(destination); }
  template <typename Element>
  Element* host() const {
    return array(*this).host<Element>();
  }
  /// The part's elements in a new vector, as from `af::array::toVector`.
  template <typename Element>
  std::vector<Element> toVector() const {
    return array(*this).toVector<Element>();
  }
  /// The part's first element, as from `af::array::scalar`.
  template <typename Element>
  Element scalar() const {
    return array(*this).scalar<Element>();
  }

  /// The device's memory of a copy of the part, which this proxy holds. Writing there leaves the parent
  /// alone.
  template <typename Element>
  Element* device() const {
    lock();
    return held_.device<Element>();
  }
  /// Makes that copy, and locks it.
  void lock() const {
    if (!isLocked()) (held_ = *this).lock();
  }
  /// Unlocks that copy.
  void unlock() const { held_.unlock(); }
  /// Whether that copy is locked.
  bool isLocked() const { return held_.isLocked(); }

  /// A part of this part, by the indices that an `af::array` takes. Assigning to it changes the parent.
  array_proxy operator()(const index& i0) const;
  array_proxy operator()(const index& i0, const index& i1, const index& i2 = span,
                         const index& i3 = span) const;
  array_proxy operator()(const index& i0, const index& i1, const index& i2, const index& i3, const index& i4,
                         const index& i5 = span, const index& i6 = span, const index& i7 = span) const;
  /// One row of this part.
  array_proxy row(int position) const { return (*this)(position, span); }
  /// One column of this part.
  array_proxy col(int position) const { return (*this)(span, position); }
  /// One slice of this part along dimension 2.
  array_proxy slice(int position) const { return (*this)(span, span, position); }
  /// This part's rows from `first` to `last`, both included.
  array_proxy rows(int first, int last) const { return (*this)(seq(first, last), span); }
  /// This part's columns from `first` to `last`, both included.
  array_proxy cols(int first, int last) const { return (*this)(span, seq(first, last)); }
  /// This part's slices from `first` to `last`, both included.
  array_proxy slices(int first, int last) const { return (*this)(span, span, seq(first, last)); }

 private:
  friend array;
  struct Path;
  explicit array_proxy(Path* path) : path_(path) {}
  array_proxy& update(array (*operation)(const array&, const array&), const array& operand);

  Path* path_;
  mutable array held_;
};

inline array::array_proxy array::operator()(const index& i0) { return part(i0); }
inline const array::array_proxy array::operator()(const index& i0) const { return part(i0); }
inline array::array_proxy array::operator()(const index& i0, const index& i1, const index& i2,
                                            const index& i3) {
  return part(i0, i1, i2, i3);
}
inline const array::array_proxy array::operator()(const index& i0, const index& i1, const index& i2,
                                                  const index& i3) const {
  return part(i0, i1, i2, i3);
}
inline array::array_proxy array::operator()(const index& i0, const index& i1, const index& i2,
                                            const index& i3, const index& i4, const index& i5,
                                            const index& i6, const index& i7) {
  return part(i0, i1, i2, i3, i4, i5, i6, i7);
}
inline const array::array_proxy array::operator()(const index& i0, const index& i1, const index& i2,
                                                  const index& i3, const index& i4, const index& i5,
                                                  const index& i6, const index& i7) const {
  return part(i0, i1, i2, i3, i4, i5, i6, i7);
}
inline array::array_proxy array::row(int position) { return part(position, span); }
inline array::array_proxy array::col(int position) { return part(span, position); }
inline array::array_proxy array::slice(int position) { return part(span, span, position); }
inline const array::array_proxy array::row(int position) const { return part(position, span); }
inline const array::array_proxy array::col(int position) const { return part(span, position); }
inline const array::array_proxy array::slice(int position) const { return part(span, span, position); }
inline array::array_proxy array::rows(int first, int last) { return part(seq(first, last), span); }
inline array::array_proxy array::cols(int first, int last) { return part(span, seq(first, last)); }
inline array::array_proxy array::slices(int first, int last) { return part(span, span, seq(first, last)); }
inline const array::array_proxy array::rows(int first, int last) const {
  return part(seq(first, last), span);
}
inline const array::array_proxy array::cols(int first, int last) const {
  return part(span, seq(first, last));
}
inline const array::array_proxy array::slices(int first, int last) const {
  return part(span, span, seq(first, last));
}

namespace detail {
AFAPI array borrowConstant(const dim4& dims, const void* data, dtype type, const Callback<void>& on_release);
}

namespace arrayfuse {
/// An array on the active device's memory at `data`, which stays yours. The array and its plain copies show
/// what you write there. Anything computed from it reads the memory at the call, and so keeps the values of
/// that moment. Keep the memory until the copies are gone, or free it in `on_release`, which is called then.
/// \throws exception `AF_ERR_ARG` if `data` is not aligned for `type`.
AF_ADDITION array borrowArray(const dim4& dims, void* data, dtype type,
                              const detail::Callback<void>& on_release = nullptr);

/// The same for `const` memory, which you promise not to change until `on_release` is called. Expressions on
/// it stay lazy and fuse. Writing to the array, or calling `device`, first moves it to memory of its own.
template <typename Element, typename = typename std::enable_if<std::is_const<Element>::value>::type>
array borrowArray(const dim4& dims, Element* data, dtype type,
                  const detail::Callback<void>& on_release = nullptr) {
  return detail::borrowConstant(dims, data, type, on_release);
}

/// Either of the two, with the type that `Element` stands for.
template <typename Element>
array borrowArray(const dim4& dims, Element* data, const detail::Callback<void>& on_release = nullptr) {
  return borrowArray(dims, data, detail::dtypeOf<typename std::remove_const<Element>::type>(), on_release);
}
}  // namespace arrayfuse

// Extents of 1 broadcast and types promote. Comparisons and logic give b8.
#define AF_ARRAY_OPERATOR(op)                                       \
  AFAPI array operator op(const array& a, const array& b);          \
  AFAPI array operator op(const array& a, const detail::Scalar& b); \
  AFAPI array operator op(const detail::Scalar& a, const array& b);
/// The sum of each pair of elements, in their common type. Integers wrap.
AF_ARRAY_OPERATOR(+)
/// The difference of each pair of elements, in their common type. Integers wrap.
AF_ARRAY_OPERATOR(-)
/// The product of each pair of elements, in their common type. For the matrix product, use `af::matmul`.
AF_ARRAY_OPERATOR(*)

/// The quotient of each pair of elements, in their common type. Integers truncate, and give 0 for a divisor
/// of 0.
AF_ARRAY_OPERATOR(/)

/// The remainder with the sign of `a`, as from `af::mod`.
/// \throws exception `AF_ERR_TYPE` for complex operands.
AF_ARRAY_OPERATOR(%)
/// Whether each pair of elements is equal, as b8. For one answer, pass that to `allTrue<bool>`.
AF_ARRAY_OPERATOR(==)
/// Whether each pair of elements differs, as b8. NaN differs from everything.
AF_ARRAY_OPERATOR(!=)
/// Whether each element of `a` is less than that of `b`, as b8. Complex values compare by magnitude.
AF_ARRAY_OPERATOR(<)
/// Whether each element of `a` is at most that of `b`, as b8. Complex values compare by magnitude.
AF_ARRAY_OPERATOR(<=)
/// Whether each element of `a` is greater than that of `b`, as b8. Complex values compare by magnitude.
AF_ARRAY_OPERATOR(>)
/// Whether each element of `a` is at least that of `b`, as b8. Complex values compare by magnitude.
AF_ARRAY_OPERATOR(>=)
/// Whether both elements of each pair are other than zero, as b8.
AF_ARRAY_OPERATOR(&&)
/// Whether either element of each pair is other than zero, as b8.
AF_ARRAY_OPERATOR(||)

/// The bitwise and of integers or b8, in their common type.
/// \throws exception `AF_ERR_TYPE` for a floating operand.
AF_ARRAY_OPERATOR(&)

/// The bitwise or of integers or b8, in their common type.
/// \throws exception `AF_ERR_TYPE` for a floating operand.
AF_ARRAY_OPERATOR(|)

/// The bitwise exclusive or of integers or b8, in their common type. For powers, use `af::pow`.
/// \throws exception `AF_ERR_TYPE` for a floating operand.
AF_ARRAY_OPERATOR(^)

/// The bits of `a` shifted left by `b`, which is taken modulo 32, or modulo 64 for 64-bit types.
/// \throws exception `AF_ERR_TYPE` for a floating operand.
AF_ARRAY_OPERATOR(<<)

/// The bits of `a` shifted right by `b`, which is taken as for a left shift. A signed type keeps its sign.
/// \throws exception `AF_ERR_TYPE` for a floating operand.
AF_ARRAY_OPERATOR(>>)
#undef AF_ARRAY_OPERATOR

/// Shows the type, the shape and the values, leaving out the middle of a large array. It is a template so
/// that a program's own operator for arrays is preferred to it.
template <typename Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const array& in) {
  detail::describe(out, in);
  return out;
}

/// Computes `count` arrays together, so that what they share is computed once. On a GPU it does not wait.
AFAPI void eval(int count, array** arrays);

/// Computes one array as `af::array::eval` does, and returns it.
inline array& eval(array& a) {
  a.eval();
  return a;
}

inline const array& eval(const array& a) {
  a.eval();
  return a;  // NOLINT(bugprone-return-const-ref-from-parameter): the signature is ArrayFire's.
}

/// Computes two or more arrays together, as in `eval(a, b, c)`.
template <typename... More>
void eval(const array& a, const array& b, const More&... more) {
  array all[] = {a, b, more...};
  array* pointers[2 + sizeof...(more)];
  int count = 0;
  for (array& each : all) pointers[count++] = &each;
  eval(count, pointers);
}

/// Sets whether this thread leaves evaluation to the program. By default the library computes long or large
/// expressions early, to bound their memory and the size of their kernels. With the flag set it does so only
/// for a value that is needed a second time, or is four times as deep as `af::getMaxJitLen`.
AFAPI void setManualEvalFlag(bool manual);
/// What `af::setManualEvalFlag` has set on this thread. At first it is false.
AFAPI bool getManualEvalFlag();

}  // namespace af
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// An array with a copy of the host's `data`, which is in column-major order. The shape is `count` extents,
/// from 0 to 8 of them. None at all give an empty array.
AFAPI af_err af_create_array(af_array* out, const void* data, unsigned count, const dim_t* extents,
                             af_dtype type);
/// An array whose values are yet to be assigned. The shape is as for `af_create_array`.
AFAPI af_err af_create_handle(af_array* out, unsigned count, const dim_t* extents, af_dtype type);
/// A new handle to the same value, to be released by itself. Changing one leaves the other alone.
AFAPI af_err af_retain_array(af_array* out, af_array in);
/// The C form of `af::array::copy`.
AFAPI af_err af_copy_array(af_array* out, af_array in);
/// Gives up a handle, which must not be used again. Null is allowed.
AFAPI af_err af_release_array(af_array array);
/// How many arrays and pending operations hold the memory of `in`, or 0 while it is pending. As many
/// as were made from it before `af_eval` stored it are left out.
AFAPI af_err af_get_data_ref_count(int* count, af_array in);

/// The C form of `af::array::write`.
AFAPI af_err af_write_array(af_array array, const void* data, size_t bytes, af_source where);
/// Copies all elements to the host, in the array's own type, as `af::array::host` does.
AFAPI af_err af_get_data_ptr(void* destination, af_array in);
/// Copies the first element to the host, in the array's own type. An empty array is `AF_ERR_SIZE`.
AFAPI af_err af_get_scalar(void* destination, af_array in);
/// The C form of `af::array::eval`.
AFAPI af_err af_eval(af_array in);
/// The C form of `af::eval`, for several arrays.
AFAPI af_err af_eval_multiple(int count, af_array* arrays);
/// The C form of `af::setManualEvalFlag`.
AFAPI af_err af_set_manual_eval_flag(bool manual);
/// The C form of `af::getManualEvalFlag`.
AFAPI af_err af_get_manual_eval_flag(bool* manual);

/// The C form of `af::array::elements`.
AFAPI af_err af_get_elements(dim_t* count, af_array in);
/// The C form of `af::array::type`.
AFAPI af_err af_get_type(af_dtype* type, af_array in);
/// The C form of `af::array::dims`.
AFAPI af_err af_get_dims(dim_t* d0, dim_t* d1, dim_t* d2, dim_t* d3, af_array in);
/// The C form of `af::array::numdims`.
AFAPI af_err af_get_numdims(unsigned* count, af_array in);
/// The C form of `af::array::isempty`.
AFAPI af_err af_is_empty(bool* result, af_array in);
/// The C form of `af::array::isscalar`.
AFAPI af_err af_is_scalar(bool* result, af_array in);
/// The C form of `af::array::isrow`.
AFAPI af_err af_is_row(bool* result, af_array in);
/// The C form of `af::array::iscolumn`.
AFAPI af_err af_is_column(bool* result, af_array in);
/// The C form of `af::array::isvector`.
AFAPI af_err af_is_vector(bool* result, af_array in);
/// The C form of `af::array::iscomplex`.
AFAPI af_err af_is_complex(bool* result, af_array in);
/// The C form of `af::array::isreal`.
AFAPI af_err af_is_real(bool* result, af_array in);
/// The C form of `af::array::isdouble`.
AFAPI af_err af_is_double(bool* result, af_array in);
/// The C form of `af::array::issingle`.
AFAPI af_err af_is_single(bool* result, af_array in);
/// The C form of `af::array::ishalf`.
AFAPI af_err af_is_half(bool* result, af_array in);
/// The C form of `af::array::isrealfloating`.
AFAPI af_err af_is_realfloating(bool* result, af_array in);
/// The C form of `af::array::isfloating`.
AFAPI af_err af_is_floating(bool* result, af_array in);
/// The C form of `af::array::isinteger`.
AFAPI af_err af_is_integer(bool* result, af_array in);
/// The C form of `af::array::isbool`.
AFAPI af_err af_is_bool(bool* result, af_array in);
/// The C form of `af::array::issparse`.
AFAPI af_err af_is_sparse(bool* result, af_array in);

#ifdef __cplusplus
}
#endif
