#include "turns.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <nanobind/nanobind.h>
#include <pthread.h>

#include "warpsmith/runtime/cpu_host.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

struct State {
  unsigned long main_thread = PyThread_get_thread_ident();
  std::mutex mutex;
  std::condition_variable changed;
  // A launch takes no lock for these. A thread and a fork each raise their own count before they
  // read the other's, so at least one of them sees the other.
  std::atomic<int> threads_inside = 0;
  std::atomic<int> forks_waiting = 0;
  std::thread::id cpu_user;
};

// Never destroyed: a daemon thread may still launch while the process ends.
State* state = nullptr;

void step_out() {
  --state->threads_inside;
  if (state->forks_waiting > 0) {
    const std::scoped_lock lock(state->mutex);
    state->changed.notify_all();
  }
}

void step_in() {
  for (++state->threads_inside; state->forks_waiting > 0; ++state->threads_inside) {
    step_out();
    std::unique_lock lock(state->mutex);
    state->changed.wait(lock, [] { return state->forks_waiting == 0; });
  }
}

// Only the main thread runs signal handlers, and a daemon thread must not take the GIL while Python
// shuts down.
void run_signal_handlers() {
  if (PyThread_get_thread_ident() != state->main_thread) {
    return;
  }
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
}

void pause_outside() {
  step_out();
  try {
    run_signal_handlers();
  } catch (...) {
    step_in();
    throw;
  }
  step_in();
}

// Returns false if this thread already holds the CPU device.
bool take_cpu() {
  std::unique_lock lock(state->mutex);
  if (state->cpu_user == std::this_thread::get_id()) {
    return false;
  }
  const auto is_free = [] {
    return state->cpu_user == std::thread::id();
  };
  while (!state->changed.wait_for(lock, cpu_pause_interval, is_free)) {
    lock.unlock();
    run_signal_handlers();
    lock = std::unique_lock(state->mutex);  // A handler may have forked.
  }
  state->cpu_user = std::this_thread::get_id();
  return true;
}

void before_fork() {
  std::unique_lock lock(state->mutex);
  ++state->forks_waiting;
  state->changed.wait(lock, [] { return state->threads_inside == 0; });
}

void after_fork_in_parent() {
  const std::scoped_lock lock(state->mutex);
  --state->forks_waiting;
  state->changed.notify_all();
}

// The threads that were waiting or using the CPU device do not exist in the child process.
void after_fork_in_child() {
  state = new State;
}

}  // namespace

void start_taking_turns() {
  state = new State;
  state->main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  set_cpu_pause(pause_outside);
}

Turn::Turn(DeviceKind kind) : took_cpu_(kind == DeviceKind::cpu && take_cpu()) {
  step_in();
}

Turn::~Turn() {
  if (took_cpu_) {
    const std::scoped_lock lock(state->mutex);
    state->cpu_user = {};
    state->changed.notify_all();
  }
  step_out();
}

}  // namespace warpsmith::python
