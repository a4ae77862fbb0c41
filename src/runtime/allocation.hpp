// The memory of a buffer, which its tensors and the graphs that use it share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace warpsmith {

struct Allocation {
  /// Takes ownership of `memory`, and registers it for `containing` until it is freed.
  static std::shared_ptr<const Allocation> of(std::shared_ptr<void> memory, std::size_t size);
  /// Finds the allocation that contains the address, or returns null. An address just past the end
  /// counts as inside. All devices share one address space, so all of them are searched.
  static std::shared_ptr<const Allocation> containing(std::uintptr_t address);

  std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(memory.get()); }
  std::uintptr_t end() const { return begin() + size; }

  std::shared_ptr<void> memory;
  std::size_t size;
};

}  // namespace warpsmith
