// Fences, and the order that atomic and volatile accesses carry from one thread to another.
//
// As production kernels expect, any strong read acquires. A strong write releases all that came
// before it if it says `.release`, and else only what a fence has covered.
#pragma once

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

struct Ordering {
  Strength strength = Strength::weak;
  bool releases = false;
};

void fence(Execution& execution, Strength scope);
void proxy_fence(Execution& execution);
void barrier_init_fence(Execution& execution);

/// These take a strong access whose address is resolved.
void acquire_at(Cluster& cluster, const Access& access);
void release_at(Cluster& cluster, const Access& access, bool releases_all);

/// For a strong read. If it found what it found the last time, its lanes let the others run.
void note_poll(Execution& execution, std::uint64_t digest, bool is_global);

/// What a strong access read, to tell whether a polling loop has seen anything new.
class PollDigest {
 public:
  void add(const Access& access, const std::byte* bytes);
  void finish(Execution& execution) const { note_poll(execution, digest_, is_global_); }

 private:
  std::uint64_t digest_ = 1;
  bool is_global_ = false;
};

}  // namespace warpsmith::interp
