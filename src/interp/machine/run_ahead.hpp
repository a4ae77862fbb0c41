// Runs clusters on several host threads, with exactly the results that one thread would get.
//
// A cluster runs ahead of its turn without changing anything that others see: it reads global
// memory as it finds it, and defers its writes. In its turn the writes are applied, unless an
// earlier cluster has touched the same bytes. A cluster that did, or that used an atomic, printed
// or raised a finding, is discarded and runs again on the launch's own thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "interp/machine/scheduler.hpp"

namespace warpsmith::interp {

class RunAhead {
 public:
  explicit RunAhead(Grid& grid);

  /// Call this for each turn in order. Returns true if the `n`th cluster has run and its effects
  /// are now applied, or false if the caller must run it.
  bool commit(std::uint64_t n);
  /// Takes the place of `commit` in the turn of a cluster that was cancelled.
  void discard();

 private:
  using Time = std::chrono::steady_clock::time_point;

  struct Attempt {
    std::uint64_t n;
    std::unique_ptr<Scheduler> running = {};
    std::unique_ptr<GlobalView> result = {};  // Null if it has failed, or is still running.
    std::uint64_t instructions = 0;
    bool is_over = false;
  };

  void run_phase();
  Attempt* claim();
  void advance(Attempt& attempt, Time deadline);

  Grid& grid_;
  const std::uint64_t clusters_;
  std::size_t threads_;
  std::deque<Attempt> attempts_;  // For consecutive turns.
  std::uint64_t next_ = 0;        // The turn of the next attempt.

  // After a failure, this many clusters get no attempt. It doubles with each further one.
  std::uint64_t penalty_ = 0;
  std::uint64_t resumes_at_ = 0;

  std::mutex mutex_;  // During a phase, guards `attempts_`, `next_` and the following.
  std::size_t claimed_ = 0;
  bool has_failure_ = false;
};

}  // namespace warpsmith::interp
