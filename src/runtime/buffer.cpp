#include "runtime/buffer.h"

#include <algorithm>

#include "runtime/device.h"

namespace fuse {

namespace {

[[gnu::tls_model("initial-exec")]] thread_local std::int64_t balance = 0;

}  // namespace

std::int64_t Buffer::bytes_gained() { return balance; }

Buffer::Buffer(Device& device, std::uint64_t size, Holder holder)
    : Buffer(device, device.allocator(), size, holder) {}

Buffer::Buffer(Device& device, Allocator& source, std::uint64_t size, Holder holder)
    : bytes(size), device_(device), allocator_(&source), address_(allocator_->allocate(size, holder)) {
  balance += static_cast<std::int64_t>(size);
}

Buffer::Buffer(Device& device, backend::Address block, std::uint64_t size)
    : bytes(size), loans(1), device_(device), allocator_(&device.allocator()), address_(block) {
  allocator_->adopt(block, size);
  balance += static_cast<std::int64_t>(size);
}

Buffer::Buffer(Device& device, backend::Address memory, std::function<void()> on_release, bool read_only)
    : is_read_only(read_only),
      loans(read_only ? 0 : 1),
      device_(device),
      address_(memory),
      on_release_(std::move(on_release)) {}

Buffer::~Buffer() try {
  balance -= static_cast<std::int64_t>(bytes);
  if (allocator_ != nullptr) {
    allocator_->release(address_, Holder::Array, device_.streams.are_several() ? users() : users_);
    return;
  }
  for (const StreamPtr& user : users()) user->finish();
  if (on_release_) on_release_();
} catch (const std::exception&) {
  return;  // At exit, the driver may be gone before a global array is.
}

std::vector<StreamPtr> Buffer::first_users(const Device& device) {
  if (!device.streams.are_several()) return {};
  return {device.streams.current()};
}

std::vector<StreamPtr>& Buffer::users() {
  if (users_.empty()) users_.push_back(device_.streams.main());
  return users_;
}

void Buffer::order_read() {
  if (!device_.streams.are_several()) return;
  const StreamPtr& reader = device_.streams.current();
  const std::scoped_lock lock(device_.streams.tracking);
  read_while_lent_ = read_while_lent_ || is_lent();
  const bool is_new = std::ranges::count(users(), reader) == 0;
  if (reader == users_.front() || !(is_new || read_while_lent_)) return;
  const MarkPtr written = written_ ? written_ : users_.front()->mark();
  reader->wait_for(written);
  if (!read_while_lent_) written_ = written;
  if (!is_new) return;
  // A buffer may outlive any number of streams.
  users_.erase(std::remove_if(users_.begin() + 1, users_.end(), std::mem_fn(&Stream::is_closed)),
               users_.end());
  users_.push_back(reader);
}

void Buffer::order_write() {
  if (!device_.streams.are_several()) return;
  const StreamPtr& writer = device_.streams.current();
  const std::scoped_lock lock(device_.streams.tracking);
  for (const StreamPtr& user : users())
    if (user != writer) writer->wait_for(user->mark());
  users_ = {writer};
  written_ = nullptr;
  read_while_lent_ = false;
}

void Buffer::check_written() const {
  device_.backlog().start_all();
  device_.backlog().check(writer);
}

backend::Address Buffer::ordered_address() {
  check_written();
  order_read();
  note_written(nullptr);
  return address_;
}

void Buffer::note_written(const MarkPtr& mark) {
  if (!device_.streams.are_several()) return;
  const std::scoped_lock lock(device_.streams.tracking);
  if (users().front() == device_.streams.current() && !is_lent()) written_ = mark;
}

}  // namespace fuse
