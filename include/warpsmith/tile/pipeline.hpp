// A ring of stages in shared memory, which one thread fills with TMA while other warps read them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/tile/tma.hpp"

namespace warpsmith::tile {

struct PipelineOptions {
  int stages = 2;
  /// The warps of one block that release each stage.
  int consumer_warps = 4;
  /// Findings call the barriers "full" and "empty", after this name and a dot if it is set.
  std::string name = {};
  /// Whether Blackwell's tensor cores read the stages. The consumer is then the thread of
  /// `TensorMemory::issue`, which releases with `tcgen05.commit`, and `consumer_warps` is not used.
  bool feeds_tcgen05 = false;
};

/// Each stage has a tile for each load, and two mbarriers. `full` completes when all the tiles have
/// arrived. `empty` completes when they have been released by every consumer warp of every block
/// that this block's loads write to. In a pair, the even block's `full` counts both blocks' tiles.
///
/// The constructor emits no instruction. `Builder::set_up` initializes the barriers.
class Pipeline {
 public:
  class Producer;
  class Consumer;

  Pipeline(Builder& k, std::vector<TmaLoad> loads, const PipelineOptions& options,
           Location where = Location::here());

  /// Runs `body` in one thread of the given warp of the current role, which `elect.sync` picks.
  /// With multicast or tcgen05, that thread then waits until all stages are empty, because a block
  /// must not exit while anything may still arrive on its barriers.
  void produce(const std::function<void(const Producer&)>& body, int warp = 0,
               Location where = Location::here()) const;

  /// Emits a warp's cursor, which starts at the first stage.
  Consumer consumer(Location where = Location::here()) const;

  /// All the stages of one load. They follow those of the previous load in shared memory.
  const Tile& tiles(const TmaLoad& load, Location where = Location::here()) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

class Pipeline::Producer {
 public:
  Reg stage() const { return at_.stage; }

  /// Fills the next stage, given the coordinates for each load. Emits a wait on `empty`, an
  /// `mbarrier.arrive.expect_tx` on `full` and the copies, and advances to the next stage.
  void load(const std::vector<Coordinates>& at, Location where = Location::here()) const;

  /// Emits only the wait. Consumers of the stage see what the thread stores between it and `load`.
  void wait(Location where = Location::here()) const;
  /// Ends the stream with a stage that has no tiles, and that the consumers must not release. Emits
  /// the wait, and an `mbarrier.arrive` on `full`.
  void close(Location where = Location::here()) const;

 private:
  friend Pipeline;
  Producer(Pipeline pipeline, ptx::MbarrierRing::Cursor at)
      : pipeline_(std::move(pipeline)), at_(at) {}

  Pipeline pipeline_;
  ptx::MbarrierRing::Cursor at_;
};

/// All lanes of a warp must call each function together, unless the pipeline feeds tcgen05.
class Pipeline::Consumer {
 public:
  Reg stage() const { return at_.stage; }
  /// The tile of one load in whichever stage is current when the tile is used.
  Tile tile(const TmaLoad& load, Location where = Location::here()) const;

  /// Emits a wait on the current stage's `full`, and for tcgen05 a `fence::after_thread_sync`.
  void wait(Location where = Location::here()) const;

  /// Each emits an `mbarrier.arrive` on a stage's `empty`, in one lane for each block that writes
  /// the stage. The previous stage is the one before the last `advance`. If the warp has read the
  /// stage with ordinary loads, put a barrier of the warp first. For tcgen05, each emits one
  /// `tcgen05.commit`, which arrives once the products so far are done.
  void release(const Expr& condition = true, Location where = Location::here()) const;
  void release_previous(const Expr& condition = true, Location where = Location::here()) const;

  void advance(Location where = Location::here()) const;
  /// Passes over stages that other warps consume. A wait cannot tell phases two laps apart, so the
  /// caller must make sure that those warps have finished their waits before this one waits.
  void skip(const Expr& stages, Location where = Location::here()) const;

 private:
  friend Pipeline;
  explicit Consumer(Pipeline pipeline) : pipeline_(std::move(pipeline)) {}

  void arrive(Reg stage, const Expr& condition, Location where) const;

  Pipeline pipeline_;
  ptx::MbarrierRing::Cursor at_;
  Reg previous_;
  Reg arrives_;          // Whether this lane arrives for the warp.
  Expr to_partner_ = 0;  // From an address in this block to that in the one where it arrives.
  std::optional<Reg> receivers_;  // The blocks in which a commit arrives.
};

}  // namespace warpsmith::tile
