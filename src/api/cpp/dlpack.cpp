#include <af/dlpack.h>

#include "api/cpp/checks.h"

#ifdef FUSE_HAS_DLPACK
#include <dlpack/dlpack.h>

#include "api/cpp/storage.h"
#include "runtime/device_manager.h"

namespace af {

using namespace fuse;
using namespace fuse::api;

namespace {

/// `kDLBool`, which headers before 0.8 lack. A tensor from a newer producer can have it all the same.
constexpr std::uint8_t kBoolCode = 6;
#if defined(DLPACK_MAJOR_VERSION) || DLPACK_VERSION >= 80
constexpr bool kHeaderHasBool = true;
#else
constexpr bool kHeaderHasBool = false;
#endif

DLDataType describe(dtype type) {
  constexpr std::array<std::uint8_t, 4> kCodeOfKind{kDLInt, kDLUInt, kDLFloat, kDLComplex};
  return {type == b8 ? kBoolCode : kCodeOfKind[kDtypes[type].kind],
          static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

dtype element_type(const DLDataType& wanted) {
  for (std::size_t number = 0; number < kDtypes.size(); ++number) {
    const DLDataType ours = describe(static_cast<dtype>(number));
    if (ours.code == wanted.code && ours.bits == wanted.bits && ours.lanes == wanted.lanes)
      return static_cast<dtype>(number);
  }
  fail(AF_ERR_TYPE, "fromDLPack: no element type has code {}, {} bits and {} lanes", wanted.code, wanted.bits,
       wanted.lanes);
}

Device& device_of(const DLDevice& device) {
  switch (device.device_type) {
    case kDLCPU:
    case kDLCUDAHost: return device_at("fromDLPack", 0, AF_BACKEND_CPU);
    case kDLCUDA:
    case kDLCUDAManaged: return device_with_native_id("fromDLPack", device.device_id, AF_BACKEND_CUDA);
    case kDLOpenCL: return device_with_native_id("fromDLPack", device.device_id, AF_BACKEND_OPENCL);
    default:
      fail(AF_ERR_NOT_SUPPORTED, "fromDLPack: no backend has devices of type {}",
           static_cast<int>(device.device_type));
  }
}

DLDeviceType device_type_of(const Device& device) {
  switch (device.backend) {
    case AF_BACKEND_CPU: return kDLCPU;
    case AF_BACKEND_CUDA: return kDLCUDA;
    case AF_BACKEND_OPENCL: return kDLOpenCL;
    default: return kDLExtDev;
  }
}

/// Keeps the memory, and what the tensor points to, until the consumer is done.
struct Export {
  std::shared_ptr<Buffer> buffer;
  std::array<std::int64_t, kPublicRank> shape{}, strides{};
  DLManagedTensor managed{};
};

void end_export(DLManagedTensor* tensor) {
  const std::unique_ptr<Export> done(static_cast<Export*>(tensor->manager_ctx));
  if (done->buffer) --done->buffer->loans;
}

}  // namespace

DLManagedTensor* toDLPack(const array& in) {
  auto made = std::make_unique<Export>();
  if (!in.isempty()) made->buffer = lend(in, false).buffer;
  const Node& node = *node_of(in);
  const Device& device = in.isempty() ? active_device() : *node.device;
  device.synchronize();
  for (int axis = 0; axis < kPublicRank; ++axis) {
    made->shape[axis] = node.shape[axis];
    made->strides[axis] = node.shape[axis] == 1 ? 1 : node.stored()->strides[axis];
  }
  DLTensor& tensor = made->managed.dl_tensor;
  const backend::Place place = in.isempty() ? backend::Place() : device.driver->locate(address_of(node));
  tensor.data = place.memory;
  tensor.byte_offset = place.offset;
  tensor.device = {device_type_of(device), device.info.native_id};
  tensor.ndim = std::max(node.shape.rank(), 1);
  tensor.dtype = describe(node.type == b8 && !kHeaderHasBool ? u8 : node.type);
  tensor.shape = made->shape.data();
  tensor.strides = made->strides.data();
  made->managed.manager_ctx = made.get();
  made->managed.deleter = end_export;
  if (made->buffer) ++made->buffer->loans;
  return &made.release()->managed;
}

array fromDLPack(DLManagedTensor* managed) {
  check_pointer("fromDLPack", "the tensor", managed);
  const DLTensor& tensor = managed->dl_tensor;
  if (tensor.ndim < 0 || tensor.ndim > kPublicRank)
    fail(AF_ERR_SIZE, "fromDLPack: an array has at most 4 dimensions, but the tensor has {}", tensor.ndim);
  const dtype type = element_type(tensor.dtype);
  Device& device = device_of(tensor.device);
  dim4 dims(1);
  std::copy_n(tensor.shape, tensor.ndim, dims.get());
  const Shape shape = checked_shape("fromDLPack", dims);

  Stored storage;
  std::int64_t row_major = 1;
  for (int axis = tensor.ndim - 1; axis >= 0; row_major *= shape[axis--])
    if (shape[axis] != 1)
      storage.strides[axis] = tensor.strides != nullptr ? tensor.strides[axis] : row_major;
  const backend::Address address =
      shape.elements() == 0
          ? 0
          : checked_address("fromDLPack", device, tensor.data, type, 1) + tensor.byte_offset;
  storage.buffer = std::make_shared<Buffer>(device, address, [managed] {
    if (managed->deleter != nullptr) managed->deleter(managed);
  });
  return wrap(graph::stored(device, type, shape, std::move(storage)));
}

}  // namespace af
#else
namespace af {
namespace {

[[noreturn]] void refuse(const char* function) {
  fuse::fail(AF_ERR_NOT_CONFIGURED,
             "{}: the library was built without DLPack; install libdlpack-dev and build it again", function);
}

}  // namespace

DLManagedTensor* toDLPack(const array& /*in*/) { refuse("toDLPack"); }
array fromDLPack(DLManagedTensor* /*managed*/) { refuse("fromDLPack"); }

}  // namespace af
#endif
