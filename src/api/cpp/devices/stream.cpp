#include <af/stream.h>

#include "array/calls.h"
#include "array/checks.h"
#include "jit/run/index_reports.h"
#include "runtime/device_manager.h"

namespace af {

using namespace fuse::api;

struct Stream::State {
  explicit State(std::optional<fuse::backend::Queue> native) : stream(device.streams.open(native)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() try { device.streams.close(stream); } catch (const std::exception&) {
    return;  // The device's next user meets the fault again.
  }

  fuse::Streams::Scope enter() const { return {device.streams, stream}; }

  fuse::Device& device = fuse::active_device();
  const fuse::StreamPtr stream;
  std::atomic<int> holders = 1;
};

Stream::Stream() : state_(new State(std::nullopt)) {}

Stream::Stream(void* native) : state_(new State(native)) {}

Stream::Stream(const Stream& other) noexcept : state_(other.state_) { ++state_->holders; }

Stream& Stream::operator=(const Stream& other) noexcept {
  Stream copy(other);
  std::swap(state_, copy.state_);
  return *this;
}

Stream::~Stream() {
  if (--state_->holders == 0) delete state_;
}

void* Stream::native() const { return state_->stream->queue(); }

void Stream::sync() const {
  if (state_->device.streams.current() == state_->stream) evaluate_owed(state_->device);
  state_->device.driver->synchronize(native());
  fuse::jit::IndexReports::collect(state_->device);
}

array Stream::upload(const dim4& dims, dtype type, const void* data) const {
  const fuse::Shape shape = checked_shape("Stream::upload", dims);
  checked_type("Stream::upload", type);
  if (shape.elements() == 0) return array(dims, type);
  check_pointer("Stream::upload", "the data", data);
  const auto scope = state_->enter();
  return wrap(start_upload(state_->device, type, shape, data));
}

void Stream::download(const array& in, void* destination) const {
  const fuse::NodePtr& node = node_of(in);
  if (node->elements == 0) return;
  check_pointer("Stream::download", "the destination", destination);
  if (node->device != &state_->device)
    fuse::fail(node->device->backend == state_->device.backend ? AF_ERR_DEVICE : AF_ERR_ARR_BKND_MISMATCH,
               "Stream::download: the array is on {}, but the stream on {}", node->device->name,
               state_->device.name);
  const auto scope = state_->enter();
  start_download(node, destination);
}

struct StreamScope::State {
  Stream stream;
  fuse::Streams::Scope scope;
};

StreamScope::StreamScope(const Stream& stream) {
  evaluate_owed(stream.state_->device);
  state_ = new State{stream, stream.state_->enter()};
}

StreamScope::~StreamScope() try {
  const std::unique_ptr<State> state(state_);
  evaluate_owed(state->stream.state_->device);
} catch (const std::exception&) {
  return;  // The values stay pending, and whoever needs one meets the error again.
}

template <>
void* arrayfuse::memoryToWrite(array& inOut) {
  if (inOut.isempty()) return nullptr;
  // Lent memory would stay where it is, though copies of the array share it.
  own_storage("memoryToWrite", inOut);
  lend(inOut, true);
  const fuse::Node& node = *node_of(inOut);
  return memory_at(*node.device, address_of(node));
}

template <>
const void* arrayfuse::memoryToRead(array& in) {
  if (in.isempty()) return nullptr;
  check_may_lend(in);
  in.eval();
  const fuse::NodePtr& node = node_of(in);
  if (node->stored() != nullptr && node->is_linear())
    if (const auto [memory, offset] = node->device->driver->locate(address_of(*node)); offset == 0)
      return memory;
  return memoryToWrite(in);
}

}  // namespace af
