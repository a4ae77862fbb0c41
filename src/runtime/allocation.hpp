// The memory of a buffer, which its tensors and the graphs that use it share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace warpsmith {

struct Allocation {
  /// Takes over `memory`, which `containing` can then find for as long as it lives.
  static std::shared_ptr<const Allocation> of(std::shared_ptr<void> memory, std::size_t size);
  /// Of any device, since all share one address space. An end counts as inside. Null if the address
  /// is no buffer's.
  static std::shared_ptr<const Allocation> containing(std::uintptr_t address);

  std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(memory.get()); }
  std::uintptr_t end() const { return begin() + size; }

  std::shared_ptr<void> memory;
  std::size_t size;
};

}  // namespace warpsmith
