#include "interp/global_memory.hpp"

#include <iterator>

#include <fmt/core.h>

namespace warpsmith::interp {

void GlobalMemory::add(void* base, std::size_t size) {
  regions_[reinterpret_cast<std::uintptr_t>(base)] = {static_cast<std::byte*>(base), size};
}

void GlobalMemory::remove(void* base) {
  regions_.erase(reinterpret_cast<std::uintptr_t>(base));
}

std::byte* GlobalMemory::find(std::uint64_t address, std::uint64_t size) const {
  const auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) {
    return nullptr;
  }
  const auto& [start, region] = *std::prev(after);
  const std::uint64_t offset = address - start;
  return offset <= region.size && size <= region.size - offset ? region.base + offset : nullptr;
}

std::string GlobalMemory::describe(std::uint64_t address) const {
  constexpr std::uint64_t near = std::uint64_t{1} << 30U;
  std::string description = fmt::format("address {:#x}, which is in no buffer", address);
  std::uint64_t least_distance = near;
  for (const auto& [start, region] : regions_) {
    const std::uint64_t end = start + region.size;
    const std::uint64_t distance =
        address < start ? start - address : address - std::min(address, end);
    if (distance < least_distance) {
      least_distance = distance;
      description = fmt::format("offset {} of a buffer of {} bytes",
                                static_cast<std::int64_t>(address - start), region.size);
    }
  }
  return description;
}

}  // namespace warpsmith::interp
