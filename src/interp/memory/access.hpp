#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "interp/machine/call_tree.hpp"
#include "interp/races/clock.hpp"
#include "support/shared_names.hpp"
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
  CodePoint point() const { return {step, calls}; }

  std::uint32_t step;
  std::uint32_t block;  ///< The block's rank in the cluster.
  std::uint32_t warp;
  LaneMask lanes;
  std::uint8_t wave_lane = 0;
  Calls calls = Calls::none;
};

enum class Use : std::uint8_t { read, write, update };

/// The scope in which an access is atomic or volatile, and so does not race with others like it.
enum class Strength : std::uint8_t { weak, block, device };

/// How an access reaches memory, where the rules of ordering depend on it.
enum class Path : std::uint8_t {
  plain,
  matrix,         ///< `ldmatrix`, `stmatrix` and `wmma`
  non_coherent,   ///< `ld.global.nc`
  volatile_data,  ///< A volatile store, or a volatile load that is not a poll.
  ticket,         ///< An atomic whose result is used.
  allocation,     ///< The store of `tcgen05.alloc`, which even a relaxed barrier orders.
  async_proxy,    ///< TMA, `wgmma` and `tcgen05`
  map_proxy,      ///< TMA's read of a tensor map.
};

/// Why the bytes of a read are not what the program means to read.
enum class Flaw : std::uint8_t {
  none,
  unwritten,
  beyond_array,
  in_gap,
  /// These are of tensor memory. The address is a lane and a column, and the space has no meaning.
  unwritten_cell,
  unwritten_accumulator,
};

/// A range of bytes that one instruction reads or writes.
struct Access {
  Site site = {};
  Space space = Space::generic;
  std::uint64_t address = 0;
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;
  Use use = Use::read;
  bool may_be_remote = false;  ///< Whether it may reach another block's shared memory.
  Strength strength = Strength::weak;
  Path path = Path::plain;
  /// If not 0, the lanes take this many bytes each, in order. Otherwise each takes the whole range.
  std::uint32_t lane_bytes = 0;
  /// If not 0, each element of this size in a vector gets a flaw of its own, where that can be
  /// told.
  std::uint32_t element_bytes = 0;
  Epoch epoch = {};                     ///< If empty, the thread's current epoch is used.
  const std::byte* incoming = nullptr;  ///< What a write stores, if that is known.
  const SharedName* array = nullptr;    ///< The shared array that the address came from.
  bool keeps_values = false;            ///< Whether a write stores what memory already holds.
  bool is_unchecked = false;            ///< Whether only its bounds matter.
  bool is_request = true;               ///< Whether `stats` counts it as a warp's request.
  /// If set, the pieces of a read that have a flaw are added here instead of being reported,
  /// because their values may never be used.
  std::vector<Access>* flawed = nullptr;
  Flaw flaw = Flaw::none;
  /// For an unwritten piece, whether other bytes of its unit are written, as with a struct's
  /// padding.
  bool is_beside_written = false;
  /// For an unwritten piece that in fact holds a value computed from unwritten memory, that read.
  const Access* spoiled_by = nullptr;
};

/// Calls `act(address, size)` for each part of a range that lies in one page.
template <class F>
void for_each_page(std::uint64_t address, std::uint64_t size, std::uint64_t page_bytes,
                   const F& act) {
  for (const std::uint64_t end = address + size; address < end;) {
    const std::uint64_t bytes = std::min(end - address, page_bytes - address % page_bytes);
    act(address, bytes);
    address += bytes;
  }
}

/// TMA, `wgmma` and `ldmatrix` move data in units of this many bytes.
inline constexpr std::uint32_t unit_bytes = 16;

/// Calls `act` with each lane's part of an access, or else with each unit of it.
template <class F>
void for_each_piece(const Access& access, const F& act) {
  const std::uint32_t step = access.lane_bytes != 0 ? access.lane_bytes : unit_bytes;
  Access piece = access;
  piece.lane_bytes = 0;
  LaneMask lanes = access.site.lanes;
  for (std::uint32_t offset = 0; offset < access.size; offset += step) {
    piece.address = access.address + offset;
    piece.size = std::min(step, access.size - offset);
    if (access.lane_bytes != 0) {
      piece.site.lanes = lane_bit(first_lane(lanes));
      lanes &= lanes - 1;
    }
    act(piece);
  }
}

}  // namespace warpsmith::interp
