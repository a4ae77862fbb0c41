// Copies of whole tiles between a tensor and shared memory, by the tensor memory accelerator of
// sm_90 and later. Each constructor declares a tensor map parameter, and emits no instruction.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/tile/builder.hpp"

namespace warpsmith::tile {

/// A tensor of the kernel's signature, given by its name or by the view that declared it.
struct WholeTensor {
  WholeTensor(const View& view) : name(view.name) {}
  WholeTensor(std::string name) : name(std::move(name)) {}
  WholeTensor(const char* name) : name(name) {}

  std::string name;
};

/// The position of a tile's first element, with one coordinate for each dimension of the tensor. A
/// tile lies in the last two dimensions.
using Coordinates = std::vector<Expr>;

/// Which operand of a pair's product on Blackwell a load is for.
enum class PairOperand : std::uint8_t {
  none,
  a,  ///< Each block loads a tile of its own.
  b,  ///< Both blocks pass the same coordinates. Each loads half of the rows, and keeps only those.
};

struct TmaLoadOptions {
  /// This many blocks of a cluster use the same tile. Each loads a part of it for all of them, so
  /// all must pass the same coordinates. The kernel's cluster grows to hold them.
  int multicast = 1;
  /// The distance between the ranks of those blocks.
  int multicast_stride = 1;
  /// Whether the lower half of the tile comes from other rows. The first of those rows is then
  /// passed after the coordinates.
  bool is_in_halves = false;
  /// The copies of both blocks of a pair signal the even block's mbarrier, with `cta_group::2`. A
  /// multicast is then among pairs, so its stride is at least 2.
  PairOperand pair = PairOperand::none;
};

/// Loads tiles of one tensor. Elements outside the tensor are loaded as zeros.
class TmaLoad {
 public:
  /// If the tensor's columns are contiguous and not its rows, shared memory holds the transpose of
  /// `layout`, which `allocate` and `mma_async` take into account.
  TmaLoad(Builder& k, const WholeTensor& tensor, const SharedLayout& layout,
          const TmaLoadOptions& options = {}, Location where = Location::here());

  /// The bytes that arrive in each block for one tile, including those from other blocks.
  std::uint32_t bytes() const { return layout_.bytes(); }
  const TmaLoadOptions& options() const { return options_; }
  /// The tensor map parameter, which also identifies this load and its copies.
  Variable map() const { return map_; }

  /// Allocates shared memory for tiles. Findings call it "a_tiles" if the tensor is "a".
  Tile allocate(int stages, Location where = Location::here()) const;

  /// Emits one `cp.async.bulk.tensor` for each panel of `to`, which is a stage from `allocate`.
  /// Run it in one thread, after an `expect_tx` of `bytes()` on the mbarrier. In a pair, each block
  /// passes its own mbarrier, and only the even block expects bytes: those of both.
  void start(const Tile& to, const Coordinates& at, const Expr& mbarrier,
             Location where = Location::here()) const;
  /// Emits `cp.async.bulk.prefetch.tensor`, which brings into L2 what `start` would read.
  void prefetch(const Coordinates& at, Location where = Location::here()) const;

 private:
  using BoxAction = std::function<void(const Expr& offset, const Coordinates& corner)>;

  bool holds_both_halves() const;
  int box_rows() const;
  Coordinates own_coordinates(const Coordinates& at, Location where) const;
  Expr place_in_group() const;
  void for_each_box(const Coordinates& tile, const BoxAction& action, Location where) const;

  Builder* k_;
  std::string tensor_;
  int rank_;
  bool is_transposed_;
  SharedLayout layout_;  // As it lies in shared memory.
  TmaLoadOptions options_;
  Variable map_;
};

struct TmaStoreOptions {
  /// Whether a tile is rounded, kept in registers, and stored during the next tile's main loop.
  /// That takes half as many registers as the sums, and needs a 16-bit tensor.
  bool is_deferred = false;
  /// The staging buffers of each warp: 1 or 2. With 2, a warp fills one while TMA reads the other.
  int buffers = 2;
};

/// Stores a warpgroup's accumulator in a tensor of f16, bf16 or f32, clipped at the tensor's edges.
///
/// Each warp stores its own rows, one *part* of 16 rows of up to 128 bytes at a time, so no warp
/// waits for another. A part takes `cp.async.bulk.wait_group.read`, `stmatrix` into a staging
/// buffer (or `st.shared` for f32), `fence.proxy.async`, `cp.async.bulk.tensor` and a commit.
class TmaStore {
 public:
  /// The most shared memory that one staging buffer takes.
  static constexpr int buffer_bytes = 16 * 128;

  class Writer;

  /// `shape` is that of a warpgroup's accumulator. Its width is a multiple of 16.
  TmaStore(Builder& k, const WholeTensor& tensor, Shape shape, const TmaStoreOptions& options = {},
           Location where = Location::here());

  /// Allocates staging buffers for the warps of the current role, and emits each lane's addresses
  /// in them. Call it once, before the loop over tiles.
  Writer writer(Location where = Location::here()) const;

 private:
  Builder* k_;
  std::string tensor_;
  int rank_;
  Shape shape_;
  SharedLayout part_;
  TmaStoreOptions options_;
  Variable map_;
};

class TmaStore::Writer {
 public:
  /// Returns a thread's value with this index, in the order of an accumulator's registers.
  using Values = std::function<Expr(int)>;

  /// Rounds the values and stores them, or keeps them if the store is deferred. Whatever remains of
  /// the previous tile is stored first. The tile is an accumulator of wgmma, or unless the store is
  /// deferred, what `tmem_load` returns by default.
  void store(const Tile& sums, const Coordinates& at, Location where = Location::here()) const;
  void store(const Values& values, const Coordinates& at, Location where = Location::here()) const;

  /// For the main loop of a deferred store. It stores one waiting part whenever `iteration` is odd,
  /// which gives each part time to leave its buffer.
  void store_some(const Expr& iteration, Location where = Location::here()) const;

  /// These are the two halves of `store`, for a kernel that has other work to put between them.
  void flush(Location where = Location::here()) const;
  void store_after_flush(const Values& values, const Coordinates& at,
                         Location where = Location::here()) const;

  /// Flushes, and waits until TMA has read the buffers. Call it after the loop over tiles.
  void finish(Location where = Location::here()) const;

 private:
  friend TmaStore;

  // The tile whose store is deferred.
  struct Waiting {
    Regs rounded;
    Reg next_part;
    Regs at;
  };

  explicit Writer(const TmaStore& store);

  int parts_in_band() const;
  int parts() const;
  void round(Regs to, const Values& values, int part) const;
  void stage(Regs rounded, int buffer) const;
  Coordinates warp_coordinates(const Coordinates& at, int rows_apart, Location where) const;
  void store_now(const Values& values, const Coordinates& at, int bands_apart) const;
  void store_part(Regs rounded, const Coordinates& at, int part, int bands_apart) const;
  void store_waiting_part(int part) const;

  TmaStore store_;
  Tile part_;  // One part in registers. Only its type and its fragment are set.
  Tile buffers_ = {};
  Reg map_;
  Reg is_leader_;
  std::vector<Expr> squares_;  // This lane's address for each 16 columns of its first buffer.
  std::optional<Waiting> waiting_;
  std::size_t id_ = 0;
};

}  // namespace warpsmith::tile
