// A block's tensor memory: 128 lanes by 512 columns of 32-bit cells.
//
// Every `tcgen05` instruction moves its data when it is issued. Any access that could observe the
// difference is reported.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "interp/matrix/cell_rows.hpp"
#include "interp/ptx/state.hpp"

namespace warpsmith::interp {

inline constexpr unsigned tensor_columns = 512;
inline constexpr unsigned allocation_unit = 32;  ///< In columns.
/// Each warp of a warpgroup reaches one quarter of the lanes, and the tensor core treats each
/// quarter alike.
inline constexpr unsigned quarter_count = 4;

struct TensorAddress {
  explicit TensorAddress(std::uint64_t bits)
      : lane(bits >> 16U & 0xFFFFU), column(bits & 0xFFFFU) {}

  unsigned lane;
  unsigned column;
};

/// The mask of `count` lanes of a quarter, from `first` on.
constexpr LaneMask lane_range(unsigned first, unsigned count) {
  return static_cast<LaneMask>(((std::uint64_t{1} << count) - 1) << first);
}

/// Where an element starts if it has a byte to itself. One of four or six bits has its sign in
/// bit 5.
constexpr unsigned shift_in_byte(unsigned bits) {
  return bits < 8 ? 6 - bits : 0;
}

/// A rectangle of cells within one quarter.
struct Region {
  unsigned end() const { return column + columns; }

  std::uint32_t rank;  ///< Of its block.
  unsigned quarter;
  LaneMask lanes;
  unsigned column;
  unsigned columns;
};

enum class TensorOperation : std::uint8_t { load, store, mma, copy, shift, dealloc };

struct TensorAccess {
  TensorOperation operation;
  Site site;
  Epoch issue;  ///< The epoch of the threads that issued it.
  Use use = Use::read;
  Region region = {};
  /// For an mma, its accumulator's address and its shape. Those with the same keep their order.
  std::array<unsigned, 4> accumulator = {};
};

/// The lanes of a column whose values are undefined, and the flawed read that they come from.
struct Spoiled {
  /// Keeps the first cause.
  Spoiled joined(const Spoiled& other) const {
    return {lanes | other.lanes, lanes != 0 ? cause : other.cause};
  }

  LaneMask lanes = 0;
  std::shared_ptr<const Access> cause = {};
};

class Quarter {
 public:
  CellRows cells_at(unsigned lane, unsigned column) {
    return {&cells_[lane * tensor_columns + column], tensor_columns};
  }
  /// Makes the columns unwritten, as they are in a new allocation.
  void clear(unsigned column, unsigned columns);

  /// What is undefined among the lanes that `reader` reads in one column.
  Spoiled spoiled_in(const TensorAccess& reader, unsigned column) const;
  /// The same for all of its columns.
  Spoiled spoiled_in(const TensorAccess& reader) const;
  void note_write(unsigned column, LaneMask lanes, const Spoiled& values = {});

  /// The accesses that a later one could conflict with.
  std::vector<TensorAccess> history;

 private:
  // As any float type the first value is a NaN, so a read of an unwritten cell shows in the result.
  std::vector<std::uint32_t> cells_ =
      std::vector<std::uint32_t>(std::size_t{warp_size} * tensor_columns, unset_register);
  std::array<LaneMask, tensor_columns> unwritten_ = {};
  std::array<Spoiled, tensor_columns> spoiled_ = {};
};

/// One warp's `tcgen05.alloc` or `tcgen05.dealloc`, which may have to wait.
struct Request {
  bool allocates;
  Site site;
  Epoch epoch;
  unsigned columns;
  unsigned column = 0;       ///< The first that is freed, or that has been granted.
  std::uint32_t result = 0;  ///< The offset in shared memory that receives an allocation's address.
  bool is_granted = false;
};

struct Allocation {
  unsigned end() const { return own.column + own.columns; }

  Request own;
  Request peers;  ///< The peer block's side of it. For a single block, the same as `own`.
};

struct TensorMemory {
  std::array<Quarter, quarter_count> quarters;
  std::map<unsigned, Allocation> allocations;  ///< By their first column.
  std::map<std::uint32_t, Request> requests;   ///< By warp.
  std::optional<Request> last_allocation;
  std::optional<std::uint32_t> relinquished_at;
  /// For each unit of allocation, the step that last freed it.
  std::array<std::optional<std::uint32_t>, tensor_columns / allocation_unit> freed_at = {};
};

TensorMemory& tensor_memory_of(Cluster& cluster, std::uint32_t rank);

/// Every access to tensor memory goes through this function. It checks the access against the
/// allocations and against earlier accesses, and returns the quarter that has its cells.
Quarter& access_cells(Cluster& cluster, const TensorAccess& access);

/// Returns text such as "columns 0 to 63 of the block's tensor memory".
std::string describe_columns(const TensorAccess& access, unsigned first, unsigned end);
/// Returns "reads", "writes" or "frees".
std::string_view verb_of(const TensorAccess& access);

}  // namespace warpsmith::interp
