#include "runtime/allocation.hpp"

#include <map>
#include <mutex>
#include <utility>

namespace warpsmith {
namespace {

struct LiveAllocations {
  std::mutex mutex;
  std::map<std::uintptr_t, std::weak_ptr<const Allocation>, std::greater<>> by_address;
};

// This is never destroyed, because a static buffer may be freed after it would have been.
LiveAllocations& live() {
  static LiveAllocations& instance = *new LiveAllocations;
  return instance;
}

void forget(const Allocation* allocation) {
  const std::unique_ptr<const Allocation> freed_after_unlocking(allocation);
  const std::scoped_lock lock(live().mutex);
  // Another thread may have registered the same variable of a module again.
  const auto found = live().by_address.find(allocation->begin());
  if (found != live().by_address.end() && found->second.expired()) {
    live().by_address.erase(found);
  }
}

}  // namespace

std::shared_ptr<const Allocation> Allocation::of(std::shared_ptr<void> memory, std::size_t size) {
  std::shared_ptr<const Allocation> allocation(new Allocation{std::move(memory), size}, forget);
  const std::scoped_lock lock(live().mutex);
  live().by_address[allocation->begin()] = allocation;
  return allocation;
}

std::shared_ptr<const Allocation> Allocation::containing(std::uintptr_t address) {
  std::unique_lock lock(live().mutex);
  const auto below = live().by_address.lower_bound(address);
  const auto found = below == live().by_address.end() ? nullptr : below->second.lock();
  lock.unlock();
  return found && address <= found->end() ? found : nullptr;
}

}  // namespace warpsmith
