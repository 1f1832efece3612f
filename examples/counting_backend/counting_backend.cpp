// A backend that passes every call on to another, and prints some counts when the program ends.
// COUNTED_BACKEND names the other one: cpu by default, or cuda or opencl.
#include <backend/backend.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace {

using namespace fuse::backend;

struct Counts {
  std::atomic<unsigned long long> kernels, launches, allocations, bytes_up, bytes_down;
} counts;

void print_counts() {
  std::fprintf(stderr,
               "counting: %llu kernels, %llu launches, %llu allocations, %llu bytes up, %llu bytes down\n",
               counts.kernels.load(), counts.launches.load(), counts.allocations.load(),
               counts.bytes_up.load(), counts.bytes_down.load());
}

class CountingProgram final : public Program {
 public:
  explicit CountingProgram(std::unique_ptr<Program> inner) : inner_(std::move(inner)) { ++counts.kernels; }

  void launch(Queue queue, const Launch& launch) override {
    ++counts.launches;
    inner_->launch(queue, launch);
  }

 private:
  std::unique_ptr<Program> inner_;
};

class CountingDevice final : public Device {
 public:
  explicit CountingDevice(std::unique_ptr<Device> inner) : inner_(std::move(inner)) {}

  Address allocate(std::uint64_t bytes) override {
    ++counts.allocations;
    return inner_->allocate(bytes);
  }

  void upload(Queue queue, Address to, const void* from, std::uint64_t bytes) override {
    counts.bytes_up += bytes;
    inner_->upload(queue, to, from, bytes);
  }

  void download(Queue queue, void* to, Address from, std::uint64_t bytes) override {
    counts.bytes_down += bytes;
    inner_->download(queue, to, from, bytes);
  }

  std::unique_ptr<Program> prepare(const fuse::ir::Kernel& kernel, const Toolchain& toolchain) override {
    return std::make_unique<CountingProgram>(inner_->prepare(kernel, toolchain));
  }

  std::unique_ptr<Program> prepare_portable(const PortableKernel& kernel,
                                            const Toolchain& toolchain) override {
    return std::make_unique<CountingProgram>(inner_->prepare_portable(kernel, toolchain));
  }

  std::unique_ptr<UserProgram> prepare_user(const UserSource& source, const Toolchain& toolchain) override {
    return inner_->prepare_user(source, toolchain);
  }

  Target target() const override { return inner_->target(); }
  Queue default_queue() override { return inner_->default_queue(); }
  Queue create_queue() override { return inner_->create_queue(); }
  void check_queue(Queue queue) override { inner_->check_queue(queue); }
  void make_current() override { inner_->make_current(); }
  void release(Address memory) override { inner_->release(memory); }
  Place locate(Address address) override { return inner_->locate(address); }
  Address address_of(void* memory, std::uint64_t bytes) override { return inner_->address_of(memory, bytes); }
  Address allocate_pinned(std::uint64_t bytes) override { return inner_->allocate_pinned(bytes); }
  void release_pinned(Address memory) override { inner_->release_pinned(memory); }
  void synchronize(Queue queue) override { inner_->synchronize(queue); }
  Event create_event() override { return inner_->create_event(); }
  void destroy_event(Event event) noexcept override { inner_->destroy_event(event); }
  void mark(Queue queue, Event event) override { inner_->mark(queue, event); }
  void enqueue_wait(Queue queue, Event event) override { inner_->enqueue_wait(queue, event); }
  void wait(Event event) override { inner_->wait(event); }
  bool is_reached(Event event) override { return inner_->is_reached(event); }
  const VendorCalls* vendor_calls(std::string_view family) override { return inner_->vendor_calls(family); }

 private:
  std::unique_ptr<Device> inner_;
};

class CountingBackend final : public Backend {
 public:
  explicit CountingBackend(const char* name)
      : inner_(*arrayfuse_start_backend(name != nullptr ? name : "cpu")) {
    std::atexit(print_counts);
  }

  std::string platform() const override { return "counting calls to " + inner_.platform(); }
  std::vector<DeviceInfo> devices() const override { return inner_.devices(); }
  std::unique_ptr<Device> open(int device) override {
    return std::make_unique<CountingDevice>(inner_.open(device));
  }

 private:
  Backend& inner_;
};

}  // namespace

Backend* arrayfuse_backend(int interface_version) {
  if (interface_version != kInterfaceVersion) return nullptr;
  // Global arrays may still use it after main.
  static auto* const backend = new CountingBackend(std::getenv("COUNTED_BACKEND"));
  return backend;
}
