#include <algorithm>
#include <string>

#include "backend/support.h"
#include "io/modules/hdf5.h"

namespace fuse::io::hdf5 {
namespace {

struct LibraryMutex : std::recursive_mutex {};

std::string member_name(hid_t type, unsigned member) {
  char* const name = H5Tget_member_name(type, member);
  if (name == nullptr) refuse();
  std::string copy = name;
  H5free_memory(name);
  return copy;
}

std::optional<af_dtype> of_kind(DtypeInfo::Kind kind, std::size_t bytes) {
  for (std::size_t type = 0; type < kDtypes.size(); ++type)
    if (type != b8 && kDtypes[type].kind == kind && std::cmp_equal(kDtypes[type].bytes, bytes))
      return static_cast<af_dtype>(type);
  return std::nullopt;
}

std::optional<af_dtype> float_of(hid_t stored) {
  constexpr std::size_t kHalfExponentBits = 5;
  std::size_t sign = 0, exponent = 0, exponent_bits = 0, fraction = 0, fraction_bits = 0;
  checked(H5Tget_fields(stored, &sign, &exponent, &exponent_bits, &fraction, &fraction_bits));
  const std::optional<af_dtype> type = of_kind(DtypeInfo::Real, H5Tget_size(stored));
  return type == f16 && exponent_bits > kHalfExponentBits ? bf16 : type;
}

/// h5py names the two parts r and i, and MATLAB real and imag.
std::optional<af_dtype> complex_of(hid_t stored) {
  if (H5Tget_nmembers(stored) != 2) return std::nullopt;
  const std::string names = member_name(stored, 0) + ' ' + member_name(stored, 1);
  if (names != "r i" && names != "re im" && names != "real imag") return std::nullopt;
  const std::optional<af_dtype> part = dtype_of(Id(H5Tget_member_type(stored, 0)));
  if ((part != f32 && part != f64) || part != dtype_of(Id(H5Tget_member_type(stored, 1))))
    return std::nullopt;
  return part == f64 ? c64 : c32;
}

Id pair_of(af_dtype part, const std::string& first, const std::string& second) {
  Id pair(H5Tcreate(H5T_COMPOUND, 2 * size_of(part)));
  checked(H5Tinsert(pair, first.c_str(), 0, type_for(part)));
  checked(H5Tinsert(pair, second.c_str(), size_of(part), type_for(part)));
  return pair;
}

Id half_type(std::size_t exponent_bits) {
  Id half(H5Tcopy(H5T_IEEE_F32LE));
  const std::size_t fraction_bits = 15 - exponent_bits;
  checked(H5Tset_fields(half, 15, fraction_bits, exponent_bits, 0, fraction_bits));
  checked(H5Tset_size(half, 2));
  checked(H5Tset_ebias(half, (1 << (exponent_bits - 1)) - 1));
  return half;
}

Id boolean_type() {
  constexpr signed char kNo = 0, kYes = 1;
  Id boolean(H5Tenum_create(H5T_STD_I8LE));
  checked(H5Tenum_insert(boolean, "FALSE", &kNo));
  checked(H5Tenum_insert(boolean, "TRUE", &kYes));
  return boolean;
}

}  // namespace

Session::Session() : lock_(immortal<LibraryMutex>()) {
  H5Eget_auto2(H5E_DEFAULT, &report_, &report_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Session::~Session() { H5Eset_auto2(H5E_DEFAULT, report_, report_data_); }

Id::~Id() {
  const Session session;
  if (id_ >= 0) H5Idec_ref(id_);
}

void refuse() {
  // From the public function down to the cause. Those below a missing filter only tell of the search for it.
  const auto note = [](unsigned, const H5E_error2_t* error, void* cause) noexcept -> herr_t {
    if (error->desc != nullptr && error->maj_num != H5E_PLUGIN)
      *static_cast<const char**>(cause) = error->desc;
    return 0;
  };
  const char* cause = "it failed";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, note, static_cast<void*>(&cause));
  fail(AF_ERR_RUNTIME, "libhdf5 reports: {}", cause);
}

std::optional<af_dtype> dtype_of(hid_t stored) {
  switch (H5Tget_class(stored)) {
    case H5T_INTEGER:
      return of_kind(H5Tget_sign(stored) == H5T_SGN_NONE ? DtypeInfo::Unsigned : DtypeInfo::Signed,
                     H5Tget_size(stored));
    case H5T_FLOAT: return float_of(stored);
    case H5T_COMPOUND: return complex_of(stored);
    case H5T_ENUM: return H5Tequal(stored, boolean_type()) > 0 ? b8 : dtype_of(Id(H5Tget_super(stored)));
    default: return std::nullopt;
  }
}

Id type_for(af_dtype type) {
  if (type == b8) return boolean_type();
  if (is_half(type)) return half_type(type == f16 ? 5 : 8);
  if (is_complex(type)) return pair_of(real_type(type), "r", "i");
  if (is_floating(type)) return Id(H5Tcopy(type == f64 ? H5T_IEEE_F64LE : H5T_IEEE_F32LE));
  Id integer(H5Tcopy(is_unsigned(type) ? H5T_STD_U8LE : H5T_STD_I8LE));
  checked(H5Tset_precision(integer, 8 * size_of(type)));
  return integer;
}

Id type_to_read(hid_t stored, af_dtype type) {
  // libhdf5 matches the members of a pair by name.
  if (is_complex(type)) return pair_of(real_type(type), member_name(stored, 0), member_name(stored, 1));
  return type_for(type);
}

}  // namespace fuse::io::hdf5
