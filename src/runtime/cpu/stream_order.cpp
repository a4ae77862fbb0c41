#include "runtime/cpu/stream_order.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace warpsmith {
namespace {

// This keeps the time linear for a program that makes a new stream for each launch.
constexpr std::size_t most_streams_in_a_clock = 128;

bool is_blocking_before(const Moment& work, std::uint64_t time) {
  return work.stream->kind != StreamKind::non_blocking && work.time <= time;
}

void raise_to(std::atomic<std::uint64_t>& value, std::uint64_t least) {
  value = std::max(value.load(), least);
}

// The oldest work then counts as finished, which can only hide a race.
void shorten_clock(WorkClock& clock) {
  if (clock.times.size() <= most_streams_in_a_clock) {
    return;
  }
  std::vector<std::uint64_t> times;
  times.reserve(clock.times.size());
  for (const auto& [stream, time] : clock.times) {
    times.push_back(time);
  }
  const auto oldest_kept = times.end() - most_streams_in_a_clock;
  std::ranges::nth_element(times, oldest_kept);
  std::erase_if(clock.times, [&](const auto& entry) {
    const bool is_dropped = entry.second < *oldest_kept;
    raise_to(entry.first->finished, is_dropped ? entry.second : 0);
    return is_dropped;
  });
}

}  // namespace

bool WorkClock::includes(const Moment& work) const {
  const auto found = times.find(work.stream);
  return is_blocking_before(work, blocking_time) ||
         (found != times.end() && work.time <= found->second);
}

void WorkClock::join(const WorkClock& other) {
  blocking_time = std::max(blocking_time, other.blocking_time);
  for (const auto& [stream, time] : other.times) {
    std::uint64_t& own = times[stream];
    own = std::max(own, time);
  }
}

// Whatever is put in the legacy stream waits for the blocking streams, and they wait for it.
void StreamOrder::advance(Queue& stream) {
  const StreamKind kind = stream.timeline->kind;
  WorkClock& clock = stream.clock;
  ++now_;
  if (kind != StreamKind::non_blocking) {
    clock.join(legacy_);
  }
  if (kind == StreamKind::legacy) {
    clock.join(std::exchange(blocking_, {}));
    clock.blocking_time = now_;
  }
  clock.times[stream.timeline] = now_;
  std::erase_if(clock.times, [&](const auto& entry) {
    const Moment work = {entry.first, entry.second};
    return is_finished(work) || is_blocking_before(work, clock.blocking_time);
  });
  shorten_clock(clock);
  if (kind == StreamKind::legacy) {
    legacy_ = clock;
  }
}

StreamOrder::Turn StreamOrder::add_work(Queue& stream) {
  // With more streams than this, it is quicker to assume that one of them is a rival.
  constexpr int most_examined = 16;
  const std::scoped_lock lock(mutex_);
  advance(stream);
  bool has_rivals = false;
  int examined = 0;
  for (auto last = last_work_.begin(); last != last_work_.end() && !has_rivals;) {
    const Moment work = {last->first, last->second};
    if (is_finished(work)) {
      last = last_work_.erase(last);
    } else {
      has_rivals = !stream.clock.includes(work) || ++examined > most_examined;
      ++last;
    }
  }
  const bool is_alone = last_work_.empty();
  last_work_[stream.timeline] = now_;
  return {{stream.timeline, now_}, stream.clock, is_alone, has_rivals};
}

WorkClock StreamOrder::record(Queue& stream) {
  const std::scoped_lock lock(mutex_);
  advance(stream);
  return stream.clock;
}

void StreamOrder::wait(Queue& stream, const WorkClock& event) {
  const std::scoped_lock lock(mutex_);
  stream.clock.join(event);
  if (stream.timeline->kind == StreamKind::blocking) {
    blocking_.join(event);
  }
  advance(stream);
}

void StreamOrder::finish(const WorkClock& work) {
  const std::scoped_lock lock(mutex_);
  raise_to(blocking_finished_, work.blocking_time);
  for (const auto& [stream, time] : work.times) {
    raise_to(stream->finished, time);
  }
}

void StreamOrder::finish_all() {
  const std::scoped_lock lock(mutex_);
  all_finished_ = now_;
  blocking_ = {};
}

bool StreamOrder::is_finished(const Moment& work) const {
  return work.time <= all_finished_ || work.time <= work.stream->finished ||
         is_blocking_before(work, blocking_finished_);
}

}  // namespace warpsmith
