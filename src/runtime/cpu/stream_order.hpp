// Which work of the CPU device's streams is certain to finish before which other work, by CUDA's
// rules. Every piece of work gets the next time of one counter, and each stream has a vector clock.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "warpsmith/runtime/cpu_device.hpp"

namespace warpsmith {

/// Identifies a stream, and outlives it.
struct Timeline {
  explicit Timeline(StreamKind kind) : kind(kind) {}

  const StreamKind kind;
  std::atomic<std::uint64_t> finished = 0;  ///< The latest time that the host has waited for.
};

/// The place of one piece of work.
struct Moment {
  std::shared_ptr<Timeline> stream;
  std::uint64_t time = 0;
};

/// The work that comes before some point.
struct WorkClock {
  bool includes(const Moment& work) const;
  void join(const WorkClock& other);

  std::map<std::shared_ptr<Timeline>, std::uint64_t> times;
  /// It also includes all work of the legacy and the blocking streams up to this time.
  std::uint64_t blocking_time = 0;
};

/// Any thread may use it.
class StreamOrder {
 public:
  /// A stream. Only `StreamOrder` uses its members.
  struct Queue {
    explicit Queue(StreamKind kind) : timeline(std::make_shared<Timeline>(kind)) {}

    std::shared_ptr<Timeline> timeline;
    WorkClock clock;
  };

  /// A new piece of work, and what comes before it.
  struct Turn {
    Moment moment;
    WorkClock clock;
    bool is_alone;    ///< All earlier work has finished.
    bool has_rivals;  ///< Some unfinished work may not come before it.
  };

  Turn add_work(Queue& stream);
  /// Returns the work that comes before the stream's next, as an event holds it.
  WorkClock record(Queue& stream);
  void wait(Queue& stream, const WorkClock& event);

  /// Notes that the host has waited for this work, or for all.
  void finish(const WorkClock& work);
  void finish_all();
  bool is_finished(const Moment& work) const;

 private:
  void advance(Queue& stream);

  std::mutex mutex_;
  std::uint64_t now_ = 0;
  WorkClock legacy_;    // What comes before the legacy stream's next work.
  WorkClock blocking_;  // What the blocking streams have waited for since the legacy stream's last.
  std::map<std::shared_ptr<Timeline>, std::uint64_t> last_work_;  // Some of it may have finished.
  std::atomic<std::uint64_t> all_finished_ = 0;
  std::atomic<std::uint64_t> blocking_finished_ = 0;
};

}  // namespace warpsmith
