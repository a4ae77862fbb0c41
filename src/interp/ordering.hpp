// Fences, and the order that atomic and volatile accesses carry from one thread to another.
//
// As production kernels expect, any strong read acquires. A strong write releases all that came
// before it if it says `.release`, and else only what a fence has covered.
#pragma once

#include "interp/machine.hpp"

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

}  // namespace warpsmith::interp
