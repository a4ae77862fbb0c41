// A ring of accumulators in tensor memory. One thread multiplies into one of them while other warps
// read the one before.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "warpsmith/tile/tensor_memory.hpp"

namespace warpsmith::tile {

struct AccumulatorRingOptions {
  int stages = 2;
  /// The warps of one block that release each accumulator.
  int consumer_warps = 4;
  Type dtype = f32;
  /// Findings call the barriers "full" and "empty", after this name and a dot.
  std::string name = "sums";
};

/// Each accumulator has two mbarriers. `full` completes when its products are done. `empty`
/// completes when every consumer warp has released it, in a pair those of both blocks.
///
/// The constructor emits no instruction. `Builder::set_up` initializes the barriers.
class AccumulatorRing {
 public:
  class Producer;
  class Consumer;

  /// `shape` is that of one block's sums.
  AccumulatorRing(const TensorMemory& memory, Shape shape,
                  const AccumulatorRingOptions& options = {}, Location where = Location::here());

  /// Each emits a cursor, which starts at the first accumulator. The producer is the thread of
  /// `TensorMemory::issue`, and each consumer is a warp.
  Producer producer(Location where = Location::here()) const;
  Consumer consumer(Location where = Location::here()) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

class AccumulatorRing::Producer {
 public:
  /// Returns the next accumulator. Emits a wait on its `empty`, and `fence::after_thread_sync`.
  [[nodiscard]] TmemTile acquire(Location where = Location::here()) const;
  /// Emits a `tcgen05.commit` on its `full`, and advances to the next accumulator.
  void commit(Location where = Location::here()) const;

 private:
  friend AccumulatorRing;
  Producer(AccumulatorRing ring, ptx::MbarrierRing::Cursor at) : ring_(std::move(ring)), at_(at) {}

  AccumulatorRing ring_;
  ptx::MbarrierRing::Cursor at_;
};

/// All lanes of a warp must call each function together.
class AccumulatorRing::Consumer {
 public:
  /// Returns the next accumulator. Emits a wait on its `full`, and `fence::after_thread_sync`.
  [[nodiscard]] TmemTile acquire(Location where = Location::here()) const;
  /// Call it after the warp's last `tmem_load` of the accumulator. Emits
  /// `fence::before_thread_sync`, a barrier of the warp and one lane's `mbarrier.arrive` on
  /// `empty`, and advances to the next accumulator.
  void release(Location where = Location::here()) const;

 private:
  friend AccumulatorRing;
  Consumer(AccumulatorRing ring, ptx::MbarrierRing::Cursor at) : ring_(std::move(ring)), at_(at) {}

  AccumulatorRing ring_;
  ptx::MbarrierRing::Cursor at_;
};

}  // namespace warpsmith::tile
