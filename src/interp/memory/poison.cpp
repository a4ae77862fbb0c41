#include "interp/memory/poison.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

// A NaN in every float type of 16 bits or more, and a value that no computation is likely to give.
constexpr auto poison = std::bit_cast<std::array<std::byte, poison_bytes>>(0xFFF5'7FD3'FFB9'7FA7);

// Real data would too often match a shorter piece of the poison pattern.
constexpr std::size_t fewest_telling_bytes = 4;

std::size_t phase_of(const std::byte* pointer) {
  return std::bit_cast<std::uintptr_t>(pointer) % poison_bytes;
}

}  // namespace

void fill_with_poison(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const std::size_t phase = phase_of(bytes.data());
    if (phase == 0 && bytes.size() >= poison_bytes) {
      std::memcpy(bytes.data(), poison.data(), poison_bytes);
      bytes = bytes.subspan(poison_bytes);
    } else {
      bytes.front() = poison[phase];
      bytes = bytes.subspan(1);
    }
  }
}

bool is_poisoned(std::span<const std::byte> memory, std::size_t offset) {
  const std::size_t phase = phase_of(&memory[offset]);
  const std::size_t start = offset - std::min(phase, offset);
  const std::size_t size = std::min(offset + poison_bytes - phase, memory.size()) - start;
  return size >= fewest_telling_bytes &&
         std::memcmp(&memory[start], &poison[phase_of(&memory[start])], size) == 0;
}

bool has_poison(std::span<const std::byte> memory, std::size_t offset, std::size_t size) {
  const std::size_t phase = phase_of(memory.data() + offset);
  const std::size_t end = offset + size;
  if (size > 0 && (phase | size) % poison_bytes != 0 &&
      (is_poisoned(memory, offset) || is_poisoned(memory, end - 1))) {
    return true;
  }
  bool found = false;
#pragma GCC unroll 4
  for (std::size_t at = offset + align_up(phase, poison_bytes) - phase; at + poison_bytes <= end;
       at += poison_bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, memory.data() + at, sizeof word);
    found |= word == std::bit_cast<std::uint64_t>(poison);
  }
  return found;
}

}  // namespace warpsmith::interp
