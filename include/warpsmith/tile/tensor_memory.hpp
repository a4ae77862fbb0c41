// Blackwell's tensor memory, where `tcgen05.mma` keeps its sums. A block has 128 lanes of 512
// columns, each of 32 bits.
#pragma once

#include <cstdint>
#include <memory>

#include "warpsmith/tile/builder.hpp"

namespace warpsmith::tile {

/// A block's f32 or s32 matrix in tensor memory, of 64 or 128 rows. Each quarter of its rows starts
/// a quarter of the lanes, which only one warp of a warpgroup can reach.
struct TmemTile {
  /// Returns `count` columns, from `first` on.
  TmemTile columns(const Expr& first, int count, Location where = Location::here()) const;

  Type dtype;
  Shape shape;
  Expr address;  ///< Of its first element, as tcgen05 instructions take it.
};

struct TensorMemoryOptions {
  /// Whether the blocks of ranks 2i and 2i + 1 multiply together, with `cta_group::2`. Each holds
  /// its own rows of A and of the sums, and half of B. The kernel's cluster grows to hold them.
  bool is_paired = false;
};

/// A kernel's one allocation of tensor memory. The constructor emits no instruction.
///
/// `Builder::set_up` emits `tcgen05.alloc` and `relinquish_alloc_permit` in the first warp, a
/// barrier between two `tcgen05.fence`, and each thread's load of the address.
class TensorMemory {
 public:
  explicit TensorMemory(Builder& k, const TensorMemoryOptions& options = {},
                        Location where = Location::here());

  /// Sets columns aside. Their total is rounded up to a size that `tcgen05.alloc` takes.
  TmemTile allocate(Type dtype, Shape shape, Location where = Location::here()) const;

  /// Runs `body` in the one thread that issues `mma_async`, which `elect.sync` picks from the given
  /// warp of the current role. In a pair, only the even block runs it.
  void issue(const Builder::Body& body, int warp = 1, Location where = Location::here()) const;

  /// Emits a `tcgen05.commit` in the issuing thread. Once all its products so far are done, that
  /// arrives on the mbarrier, and in a pair also on the other block's.
  void commit(const Expr& mbarrier, Location where = Location::here()) const;

  /// Emits a barrier of the block or the cluster between two `tcgen05.fence`, and `tcgen05.dealloc`
  /// in the first warp. All threads must run it, once every product has been waited for.
  void free(Location where = Location::here()) const;

 private:
  friend class AccumulatorRing;
  struct State;

  Builder* k_;
  std::shared_ptr<State> state_;
};

/// Starts sums += a * b^T, or sums = a * b^T unless it `accumulates`, within `TensorMemory::issue`.
/// Emits one `tcgen05.mma` for each 32 bytes of K. Both operands are in a `SharedLayout`. In a pair
/// they are this block's rows of A and its half of B, and the other block has its own at the same
/// addresses. Until a commit arrives, only another `mma_async` may use the sums, and nothing may
/// change an operand.
void mma_async(Builder& k, const TmemTile& sums, const Tile& a, const Tile& b,
               const Expr& accumulates = true, Location where = Location::here());

/// The shape of a `tcgen05.ld` or `tcgen05.st`, in lanes by bits.
enum class TmemAccess : std::uint8_t {
  shape_32x32b,  ///< Each thread holds one row.
  shape_16x64b,
  shape_16x128b,
  shape_16x256b,  ///< Each 16 rows are held as `mma_accumulator` has them, which suits `stmatrix`.
};

/// What a warp holds after one `.x1` access, and what a warpgroup holds of a whole tile.
Fragment tmem_fragment(TmemAccess access);
Fragment tmem_fragment(TmemAccess access, Shape shape, Location where = Location::here());

/// A warpgroup loads a tile into new registers. Emits `tcgen05.ld` and `tcgen05.wait::ld`.
Tile tmem_load(Builder& k, const TmemTile& from, TmemAccess access = TmemAccess::shape_16x256b,
               Location where = Location::here());
/// A warpgroup stores a tile that has a `tmem_fragment`. Emits `tcgen05.st` and `tcgen05.wait::st`.
void tmem_store(Builder& k, const TmemTile& to, const Tile& from,
                Location where = Location::here());

}  // namespace warpsmith::tile
