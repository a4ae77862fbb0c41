#include "interp/machine/run_ahead.hpp"

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace warpsmith::interp {
namespace {

// No thread outlives a phase, so that between two of them the host can pause the launch, or fork.
constexpr std::chrono::milliseconds phase_length{20};

// Deferred writes should still be in a cache when they are applied.
constexpr std::size_t attempts_for_each_thread = 48;

std::size_t threads_for(const CpuOptions& options) {
  constexpr unsigned most_by_default = 16;
  static const unsigned cores = std::thread::hardware_concurrency();
  if (options.stats || options.trace) {
    return 1;
  }
  return options.threads > 0 ? options.threads : std::clamp(cores, 1U, most_by_default);
}

}  // namespace

RunAhead::RunAhead(Grid& grid)
    : grid_(grid),
      clusters_(clusters_in(grid.launch.config).volume()),
      threads_(threads_for(grid.options)) {}

bool RunAhead::commit(std::uint64_t n) {
  if (attempts_.empty()) {
    if (threads_ == 1 || n < resumes_at_ || n + 1 == clusters_) {
      return false;
    }
    next_ = n;
    has_failure_ = false;
  }
  while (attempts_.empty() || !attempts_.front().is_over) {
    run_phase();
    grid_.between_rounds();
  }
  const Attempt attempt = std::move(attempts_.front());
  attempts_.pop_front();
  if (attempt.result != nullptr && !attempt.result->touched.interferes_with(grid_.global.touched)) {
    attempt.result->hand_over(grid_.global, grid_.trees);
    penalty_ -= penalty_ > 0 ? 1 : 0;
    return true;
  }
  grid_.progress.instructions -= attempt.instructions;
  has_failure_ = true;
  if (resumes_at_ <= n) {
    penalty_ = std::max<std::uint64_t>(2 * penalty_, 2 * threads_);
    resumes_at_ = next_ + penalty_;
  }
  return false;
}

void RunAhead::discard() {
  if (!attempts_.empty()) {
    grid_.progress.instructions -= attempts_.front().instructions;
    attempts_.pop_front();
  }
}

void RunAhead::run_phase() {
  const Time deadline = std::chrono::steady_clock::now() + phase_length;
  const auto work = [&] {
    while (Attempt* attempt = std::chrono::steady_clock::now() < deadline ? claim() : nullptr) {
      advance(*attempt, deadline);
    }
  };
  claimed_ = 0;
  const std::uint64_t count =
      std::min<std::uint64_t>(threads_, clusters_ - next_ + attempts_.size());
  std::vector<std::jthread> others;
  try {
    while (others.size() + 1 < count) {
      others.emplace_back(work);
    }
  } catch (const std::system_error&) {
    threads_ = others.size() + 1;
  }
  work();
}

RunAhead::Attempt* RunAhead::claim() {
  const std::scoped_lock lock(mutex_);
  while (claimed_ < attempts_.size()) {
    if (Attempt& attempt = attempts_[claimed_++]; !attempt.is_over) {
      return &attempt;
    }
  }
  if (has_failure_ || next_ == clusters_ ||
      attempts_.size() >= threads_ * attempts_for_each_thread) {
    return nullptr;
  }
  ++claimed_;
  return &attempts_.emplace_back(Attempt{next_++});
}

void RunAhead::advance(Attempt& attempt, Time deadline) {
  std::uint64_t instructions = 0;
  try {
    if (attempt.running == nullptr) {
      attempt.running = std::make_unique<Scheduler>(grid_, attempt.n, true);
    }
    do {
      instructions += attempt.running->play_round();
      attempt.is_over = attempt.running->has_finished();
    } while (!attempt.is_over && std::chrono::steady_clock::now() < deadline);
    attempt.result = attempt.is_over ? attempt.running->finish() : nullptr;
  } catch (const std::exception&) {
    attempt.is_over = true;  // If it was a real error, it comes again in the cluster's turn.
  }
  if (attempt.is_over) {
    attempt.running.reset();
  }
  attempt.instructions += instructions;
  const std::scoped_lock lock(mutex_);
  grid_.progress.instructions += instructions;
  has_failure_ |= attempt.is_over && attempt.result == nullptr;
}

}  // namespace warpsmith::interp
