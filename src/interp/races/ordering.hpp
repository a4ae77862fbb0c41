// Fences, and the order that atomic and volatile accesses carry from one thread to another.
//
// Every strong read acts as an acquire, as production kernels expect. A strong write with
// `.release` releases all earlier accesses. Without it, only those before a fence are released.
#pragma once

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

struct Ordering {
  Strength strength = Strength::weak;
  bool releases = false;
  bool is_volatile = false;
};

void fence(Execution& execution, Strength scope);
void barrier_init_fence(Execution& execution);

/// These take a strong access whose address is resolved.
void acquire_at(Cluster& cluster, const Access& access);
void release_at(Cluster& cluster, const Access& access, bool releases_all);
/// Lets a thread that sees this store to global memory overwrite what was read before it. CUB's
/// compaction in place relies on that, since the values of its loads have arrived by then.
void release_reads_at(Cluster& cluster, const Access& access);

/// Records a strong read. If it read the same data as last time, its lanes yield to the others.
void note_poll(Execution& execution, std::uint64_t digest, bool is_global);

/// A hash of what a strong access read, to detect whether a polling loop has seen anything new.
class PollDigest {
 public:
  void add(const Access& access, const std::byte* bytes);
  void finish(Execution& execution) const { note_poll(execution, digest_, is_global_); }

 private:
  std::uint64_t digest_ = 1;
  bool is_global_ = false;
};

}  // namespace warpsmith::interp
