// Who may be in the library without the GIL. A fork waits until no thread is, so that the child
// inherits no lock that is held. A launch on the CPU device may take minutes, so it steps out at
// each of its pauses: then a fork goes ahead, and on the main thread Python's signal handlers run.
#pragma once

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith::python {

/// It needs the GIL.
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
