// The pattern in memory that nothing has written. Where the host can write memory directly, its
// presence is the only sign of that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace warpsmith::interp {

/// The pattern repeats after this many bytes, and starts at an address that is a multiple of it.
inline constexpr std::size_t poison_bytes = 8;

void fill_with_poison(std::span<std::byte> bytes);
/// Whether the aligned eight bytes around an offset still hold the poison. At the edge of `memory`,
/// four bytes are enough.
bool is_poisoned(std::span<const std::byte> memory, std::size_t offset);
/// The same for any byte of a range.
bool has_poison(std::span<const std::byte> memory, std::size_t offset, std::size_t size);

}  // namespace warpsmith::interp
