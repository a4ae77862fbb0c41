// Every memory access and every synchronization of a run is told to one observer. That is all
// that a race detector or a profiler needs, and it needs no knowledge of instructions.
#pragma once

#include <cstdint>

#include "warpsmith/support/geometry.hpp"
#include "warpsmith/support/value.hpp"

namespace warpsmith::interp {

using LaneMask = std::uint32_t;

/// Who does something, and at which instruction. Asynchronous work keeps the site that started it.
struct Site {
  std::uint32_t step;
  std::uint32_t block;  ///< Its rank in the cluster.
  std::uint32_t warp;
  LaneMask lanes;
};

/// What carries an access out. Only a thread's own accesses are ordered with its instructions.
enum class Agent : std::uint8_t { thread, bulk_copy, tensor_core, barrier };

struct Access {
  Site site;
  Space space;  ///< An observer never sees `generic`.
  /// An observer sees a shared address with the rank of the block that owns it in its top byte.
  std::uint64_t address;
  std::uint32_t size;
  std::uint32_t alignment;
  bool is_write;
  Agent agent = Agent::thread;
  bool may_be_remote = false;  ///< Whether it may reach another block's shared memory.
};

struct Synchronization {
  enum class Kind : std::uint8_t {
    warp,
    block_arrive,
    block_wait,
    cluster_arrive,
    cluster_wait,
    mbarrier_init,
    mbarrier_arrive,
    mbarrier_expect,
    mbarrier_complete,
    mbarrier_wait,
    fence,
    proxy_fence,
    bulk_commit,
    bulk_wait,
    wgmma_fence,
    wgmma_commit,
    wgmma_wait,
    exit,
  };

  Site site;
  Kind kind;
  std::uint64_t object = 0;  ///< A barrier's number, or an mbarrier's shared address.
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_cluster_start(Dim3 cluster) = 0;
  /// Told after the bounds are checked, and before the bytes move.
  virtual void on_access(const Access& access) = 0;
  /// A wait is told when it ends.
  virtual void on_synchronization(const Synchronization& event) = 0;
};

}  // namespace warpsmith::interp
