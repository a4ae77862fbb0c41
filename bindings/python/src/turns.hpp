// Tracks the threads that are in the library without the GIL. A fork waits until there are none, so
// that the child inherits no held lock. A launch on the CPU device may take minutes, so it gives up
// its turn at each pause. A fork can then proceed, and the main thread can run Python's signal
// handlers.
#pragma once

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith::python {

/// The GIL must be held.
void start_taking_turns();

/// The GIL must not be held. On the CPU device, it waits until no other thread has a turn there.
/// What a signal handler raises is thrown, from here or from the launch.
class Turn {
 public:
  explicit Turn(DeviceKind kind);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

 private:
  bool took_cpu_ = false;  // A signal handler's launch runs in the turn that it interrupts.
};

}  // namespace warpsmith::python
