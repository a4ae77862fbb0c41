#pragma once

#include <cstddef>
#include <cstdint>

#include "interp/races/clock.hpp"
#include "warpsmith/support/value.hpp"

namespace warpsmith::interp {

// The generic addresses of the non-global spaces are in windows where no host memory can be.
inline constexpr std::uint64_t window_size = std::uint64_t{1} << 32U;

constexpr std::uint64_t window_of(Space space) {
  return space == Space::global
             ? 0
             : 0xFFFF'8000'0000'0000 + static_cast<std::uint64_t>(space) * window_size;
}

/// A shared address has its block's rank in the top byte.
constexpr std::uint32_t shared_address(std::uint32_t rank, std::uint64_t offset) {
  return rank << 24U | static_cast<std::uint32_t>(offset & 0xFFFFFFU);
}

/// Identifies the threads and the instruction behind an access. Asynchronous work keeps the site
/// that issued it.
struct Site {
  /// The thread's index within the warp or wave.
  unsigned first_thread() const { return first_lane(lanes) + wave_lane; }

  std::uint32_t step;
  std::uint32_t block;  ///< The block's rank in the cluster.
  std::uint32_t warp;
  LaneMask lanes;
  std::uint8_t wave_lane = 0;
};

enum class Use : std::uint8_t { read, write, update };

/// The scope in which an access is atomic or volatile, and so does not race with others like it.
enum class Strength : std::uint8_t { weak, block, device };

struct Access {
  Site site = {};
  Space space = Space::generic;
  std::uint64_t address = 0;
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;
  Use use = Use::read;
  bool may_be_remote = false;  ///< Whether it may reach another block's shared memory.
  Strength strength = Strength::weak;
  Epoch epoch = {};                     ///< If empty, the thread's current epoch is used.
  const std::byte* incoming = nullptr;  ///< What a write stores, if that is known.
  bool is_unchecked = false;            ///< Whether only its bounds matter.
  bool is_request = true;               ///< Whether `stats` counts it as a warp's request.
  /// If set, reading uninitialized shared memory only sets `is_unwritten`.
  bool may_go_unused = false;
  bool is_unwritten = false;
};

/// Calls `act(word, bytes)` for each four-byte word. `bytes` is a mask of the word's bytes that are
/// accessed.
template <class F>
void for_each_word(std::uint64_t address, std::uint32_t size, const F& act) {
  if (size < 4 || (address | size) % 4 != 0) {
    for (std::uint64_t byte = address; byte < address + size; ++byte) {
      act(byte / 4, static_cast<std::uint8_t>(1U << (byte % 4)));
    }
    return;
  }
  for (std::uint64_t word = address / 4; word < (address + size) / 4; ++word) {
    act(word, std::uint8_t{0xF});
  }
}

}  // namespace warpsmith::interp
