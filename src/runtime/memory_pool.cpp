#include "runtime/memory_pool.h"

#include <algorithm>
#include <bit>
#include <iostream>
#include <map>

#include "backend/support.h"
#include "backend/trace.h"

namespace fuse {
namespace {

constexpr std::uint64_t kDefaultStep = 1024;
constexpr int kDefaultMaxBlocks = 1000;
/// A GPU kernel may read the whole of the 16 bytes that hold an array's last element.
constexpr std::uint64_t kSmallestClass = 16;
constexpr std::uint64_t kClassesPerDoubling = 16;
constexpr std::uint64_t kAlwaysCachedBytes = 64 << 20;
/// With this many of a size still in other streams' work, a stream waits for the oldest and takes no more
/// (`overlap`).
constexpr std::size_t kMostBusyBlocks = 8;

std::uint64_t round_up(std::uint64_t bytes, std::uint64_t step) { return (bytes + step - 1) / step * step; }

/// Nearby sizes share a class, so that arrays which grow a little each turn still reuse blocks.
std::uint64_t size_class(std::uint64_t bytes) {
  return round_up(bytes, std::max(kSmallestClass, std::bit_floor(bytes) / kClassesPerDoubling));
}

}  // namespace

MemoryPool::MemoryPool(NativeMemory native, const Streams& streams)
    : native_(std::move(native)),
      streams_(streams),
      caches_(!is_set("AF_MEM_DEBUG")),
      max_blocks_(number_setting("AF_MAX_BUFFERS", 1).value_or(kDefaultMaxBlocks)) {
  step = caches_ ? kDefaultStep : 1;
}

backend::Address MemoryPool::allocate(std::uint64_t bytes, Holder holder) {
  // Capping the size keeps it from overflowing; such a request is refused below.
  const std::uint64_t rounded = round_up(std::min(bytes, 2 * native_.bytes), step),
                      capacity = caches_ ? size_class(rounded) : round_up(rounded, kSmallestClass);
  const std::scoped_lock lock(mutex_);
  backend::Address address = take_cached(capacity);
  if (address == 0) {
    address = take_from_device(capacity, bytes);
    blocks_[address] = {.capacity = capacity, .reusable = caches_};
  }
  if (holder == Holder::User) streams_.main()->backlog.start_all();
  Block& block = blocks_[address];
  if (holder != Holder::Scratch) block.reported = rounded;
  block.user = holder == Holder::User;
  block.arrays = block.user ? 0 : 1;
  block.uses.clear();
  most_in_use_ = std::max(most_in_use_, bytes_in_use_ += capacity);
  return address;
}

backend::Address MemoryPool::take_cached(std::uint64_t capacity) {
  const auto found = cached_.find(capacity);
  if (found == cached_.end()) return 0;
  const StreamPtr& own = streams_.current();
  const auto is_ready = [&](backend::Address address) {
    return !streams_.are_several() || std::ranges::all_of(blocks_[address].uses, [&](const Use& use) {
      return use.stream == own || !use.end || use.end->is_reached();
    });
  };
  std::vector<backend::Address>& addresses = found->second;
  auto chosen = std::find_if(addresses.rbegin(), addresses.rend(), is_ready);
  if (chosen == addresses.rend()) {
    if (addresses.size() < kMostBusyBlocks) return 0;
    for (const Use& use : blocks_[*--chosen].uses) own->wait_for(use.end);
  }
  const backend::Address address = *chosen;
  addresses.erase(std::prev(chosen.base()));
  bytes_cached_ -= capacity;
  return address;
}

backend::Address MemoryPool::take_from_device(std::uint64_t capacity, std::uint64_t requested) {
  backend::Address address = 0;
  if (requested <= native_.bytes) {
    // A cache that has outgrown the program's peak need holds sizes that it no longer asks for, unless it is
    // only waiting for other streams.
    const bool is_busy = cached_.contains(capacity) && !cached_[capacity].empty();
    const bool outgrown = (!is_busy && bytes_cached_ > std::max(2 * most_in_use_, kAlwaysCachedBytes)) ||
                          blocks_.size() >= max_blocks_;
    if (outgrown || bytes_in_use_ + bytes_cached_ + capacity > native_.bytes / 4 * 3) release_cached();
    address = native_.allocate(capacity);
    if (address == 0) {
      release_cached();
      address = native_.allocate(capacity);
    }
  }
  if (address == 0)
    fail(AF_ERR_NO_MEM, "cannot allocate {} bytes on {}: arrays hold {} of its {} bytes", requested,
         native_.name, bytes_in_use_.load(), native_.bytes);
  trace(Channel::Memory, "took {} bytes at {:#x} on {}", capacity, address, native_.name);
  return address;
}

void MemoryPool::adopt(backend::Address address, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_foreign] = blocks_.try_emplace(address, Block{.capacity = bytes, .reusable = false});
  if (!is_foreign && !entry->second.in_use())
    fail(AF_ERR_ARG, "array: the memory at {:#x} has already been freed", address);
  if (entry->second.reusable && bytes > entry->second.capacity)
    fail(AF_ERR_SIZE, "array: it needs {} bytes, but the block at {:#x} has {}", bytes, address,
         entry->second.reported);
  if (is_foreign) bytes_in_use_ += bytes;
  ++entry->second.arrays;
}

MemoryPool::Block& MemoryPool::find(backend::Address address) {
  const auto found = blocks_.find(address);
  if (found == blocks_.end() || !found->second.in_use())
    fail(AF_ERR_ARG,
         "the memory at {:#x} is not in use on {}: it was freed already, or came from another device or "
         "allocator",
         address, native_.name);
  return found->second;
}

void MemoryPool::release(backend::Address address, Holder holder, std::span<const StreamPtr> users) {
  const std::scoped_lock lock(mutex_);
  Block& block = find(address);
  for (const StreamPtr& user : users) block.uses.push_back({user, user->mark()});
  if (holder == Holder::User)
    block.user = false;
  else
    --block.arrays;
  retire_if_unused(address, block);
}

void MemoryPool::set_user_lock(backend::Address address, bool locked) {
  const std::scoped_lock lock(mutex_);
  find(address).user = locked;
}

bool MemoryPool::is_user_locked(backend::Address address) {
  const std::scoped_lock lock(mutex_);
  return find(address).user;
}

std::uint64_t MemoryPool::size_of(backend::Address address) {
  const std::scoped_lock lock(mutex_);
  const Block& block = find(address);
  return block.reported != 0 ? block.reported : block.capacity;
}

void MemoryPool::retire_if_unused(backend::Address address, const Block& block) {
  if (block.in_use()) return;
  bytes_in_use_ -= block.capacity;
  if (!block.reusable) return give_to_device(address);
  cached_[block.capacity].push_back(address);
  bytes_cached_ += block.capacity;
}

void MemoryPool::give_to_device(backend::Address address) {
  streams_.main()->backlog.start_all();
  trace(Channel::Memory, "gave back {} bytes at {:#x} on {}", blocks_[address].capacity, address,
        native_.name);
  const auto entry = blocks_.extract(address);
  for (const Use& use : entry.mapped().uses)
    if (use.end) native_.driver.wait(use.end->event());
  native_.release(address);
}

void MemoryPool::release_cached() {
  bytes_cached_ = 0;
  for (const auto& [capacity, addresses] : std::exchange(cached_, {}))
    for (const backend::Address address : addresses) give_to_device(address);
}

bool MemoryPool::is_under_pressure(std::uint64_t bytes) {
  const std::uint64_t in_use = bytes_in_use_.load(std::memory_order_relaxed);
  return in_use > native_.bytes / 2 && in_use + 4 * bytes > native_.bytes;
}

void MemoryPool::collect() {
  const std::scoped_lock lock(mutex_);
  if (most_in_use_ > 0)
    trace(Channel::Memory, "the peak since the last collection was {} bytes on {}; {} are in use",
          most_in_use_, native_.name, bytes_in_use_.load());
  most_in_use_ = bytes_in_use_;
  release_cached();
}

MemoryPool::Usage MemoryPool::usage() {
  const std::scoped_lock lock(mutex_);
  Usage usage;
  for (const auto& [address, block] : blocks_) {
    if (block.reported == 0) continue;
    usage.bytes_held += block.reported;
    usage.blocks_held += 1;
    usage.bytes_in_use += block.in_use() ? block.reported : 0;
    usage.blocks_in_use += block.in_use() ? 1 : 0;
  }
  return usage;
}

void MemoryPool::print(const char* title) {
  constexpr std::string_view kRow = "| {:>18} | {:>14} | {:>12} | {:>9} |\n";
  const auto answer = [](bool yes) { return yes ? "Yes" : "No"; };
  const std::scoped_lock lock(mutex_);
  std::cout << title << '\n' << fmt::format(kRow, "POINTER", "BYTES", "LIBRARY LOCK", "USER LOCK");
  for (const auto& [address, block] : std::map(blocks_.begin(), blocks_.end()))
    if (block.reported != 0)
      std::cout << fmt::format(kRow, fmt::format("{:#x}", address), block.reported, answer(block.arrays > 0),
                               answer(block.user));
  std::cout << std::flush;
}

}  // namespace fuse
