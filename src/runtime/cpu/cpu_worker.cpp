#include "runtime/cpu/cpu_worker.hpp"

#include <bit>
#include <cfenv>
#include <chrono>
#include <utility>

#include <fmt/core.h>

#include "interp/memory/poison.hpp"
#include "support/syntax/cpp_writer.hpp"
#include "warpsmith/runtime/cpu_host.hpp"

namespace warpsmith {
namespace {

void (*hosts_pause)() = nullptr;

// A framework's thread may flush subnormal numbers to zero, as XLA's do, or trap on a NaN.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_ = {};
};

Ending ending_of(const interp::Outcome& outcome) {
  if (!outcome.is_stopped) {
    return Ending::completed;
  }
  switch (outcome.findings.back().kind) {
    case FindingKind::out_of_bounds:
    case FindingKind::use_after_free:
      return Ending::illegal_address;
    case FindingKind::misaligned:
      return Ending::misaligned_address;
    case FindingKind::trap:
      return outcome.is_assertion ? Ending::failed_assertion : Ending::trap;
    case FindingKind::deadlock:
      return Ending::hang;
    case FindingKind::unsupported:
      return Ending::unsupported;
    default:
      return Ending::illegal_instruction;
  }
}

interp::EarlierWork work_of(CpuFunction& function, std::span<const interp::Reach> reaches) {
  interp::EarlierWork work = {fmt::format("a launch of '{}'", short_name(function.name))};
  for (const interp::Reach& reach : reaches) {
    std::shared_ptr<const std::vector<SourceFrame>>& frames = function.frames[reach.point];
    if (frames == nullptr) {
      frames = std::make_shared<const std::vector<SourceFrame>>(
          interp::frames_of(*function.program, reach.point));
    }
    work.lines.push_back({reach, frames});
  }
  return work;
}

// Only the other work has a source line, so the finding takes that as its location.
Diagnostic race_with(const std::string& subject, const interp::EarlierAccess& earlier) {
  Diagnostic race = {.kind = FindingKind::race,
                     .message = fmt::format("{} races with {}, which is on another stream", subject,
                                            earlier.in_words()),
                     .notes = earlier.notes(),
                     .severity = earlier.severity(),
                     .other_frames = earlier.frames()};
  race.notes.push_back("likely cure: " + earlier.cure());
  if (const SourceFrame* frame = users_frame(race.other_frames)) {
    race.file = frame->file;
    race.line = frame->line;
  }
  return race;
}

interp::TouchedBytes written_range(std::uint64_t address, std::uint64_t size) {
  interp::TouchedBytes bytes;
  bytes.add(address, size, interp::Use::write, interp::Strength::weak);
  return bytes;
}

Diagnostic bad_release(const interp::GlobalMemory& memory, std::uint64_t address) {
  const bool is_freed = memory.is_freed(address);
  return {
      .kind = is_freed ? FindingKind::use_after_free : FindingKind::out_of_bounds,
      .message = "the program frees " + memory.describe(address),
      .notes = {"likely cure: free each buffer once, by the pointer that its allocation returned"}};
}

}  // namespace

CpuWorker::CpuWorker(CpuOptions options, const ModuleOptions& modules, bool names_source_lines)
    : options_(std::move(options)),
      sink_(modules),
      names_source_lines_(names_source_lines),
      history_(order_) {
  memory_.on_allocation = [this](std::uint64_t address, std::uint64_t size) {
    history_.forget(address, size);
  };
}

// Locks fairly. Otherwise a paused launch would retake the lock before a waiting thread wakes.
std::unique_lock<std::mutex> CpuWorker::lock_in_turn() {
  const std::scoped_lock first_in_line(line_);
  return std::unique_lock(mutex_);
}

StreamOrder::Turn CpuWorker::begin_work(CpuQueue& queue) {
  StreamOrder::Turn turn = order_.add_work(queue.order);
  if (turn.is_alone) {
    history_.clear();
  }
  return turn;
}

WorkReport CpuWorker::run(CpuQueue& queue, const CpuLaunch& request) {
  using Clock = std::chrono::steady_clock;
  std::unique_lock lock = lock_in_turn();
  const DefaultFloatEnvironment environment;
  const StreamOrder::Turn turn = begin_work(queue);
  memory_.lend(request.loans);
  interp::Launch launch = {.config = request.config,
                           .parameters = request.parameters,
                           .options = &options_,
                           .target = request.function->target,
                           .rules = sink_.rules(),
                           .is_checked = request.checks == Checks::all,
                           .names_source_lines = names_source_lines_,
                           .notes_reaches = names_source_lines_};
  Clock::time_point last_pause = Clock::now();
  launch.between_rounds = [&] {
    if (hosts_pause == nullptr || Clock::now() - last_pause < cpu_pause_interval) {
      return;
    }
    lock.unlock();
    hosts_pause();
    lock = lock_in_turn();
    memory_.lend(request.loans);
    last_pause = Clock::now();
  };
  if (turn.has_rivals) {
    launch.find_unordered = [&](const interp::Access& access) {
      return history_.find_conflict(turn.clock, access.address, access.size, access.use,
                                    access.strength);
    };
  }
  if (request.config.dependent && queue.last_launch && !order_.is_finished(queue.last_moment)) {
    launch.previous = queue.last_launch;
  }
  interp::Outcome outcome = interp::run(*request.function->program, launch);
  const auto work = std::make_shared<const WorkHistory::Work>(
      WorkHistory::Work{work_of(*request.function, outcome.reaches), turn.moment});
  if (queue.is_remembered) {
    history_.add(work, outcome.touched, turn.clock);
  }
  queue.last_moment = turn.moment;
  queue.last_launch = std::make_shared<const interp::PreviousLaunch>(
      interp::PreviousLaunch{work, std::move(outcome.touched)});
  const Ending ending = ending_of(outcome);
  return {std::move(outcome.findings), std::move(outcome.allowed), ending};
}

WorkReport CpuWorker::run(CpuQueue& queue, const Transfer& transfer) {
  return with_memory([&](interp::GlobalMemory& memory) -> WorkReport {
    if (std::optional<Diagnostic> refusal = transfer.refusal(memory)) {
      return {.findings = {*std::move(refusal)}, .ending = Ending::refused};
    }
    const Transfer::Wait wait = transfer.host_wait(memory);
    const bool is_staged = wait == Transfer::Wait::earlier_work;
    if (is_staged) {
      order_.finish(order_.record(queue.order));
    }
    WorkReport report =
        add_work(queue, transfer.in_words(), {.name = transfer.in_words(), .is_staged = is_staged},
                 transfer.run(memory));
    if (wait == Transfer::Wait::the_transfer) {
      order_.finish(order_.record(queue.order));
    }
    return report;
  });
}

WorkReport CpuWorker::add_work(CpuQueue& queue, const std::string& subject,
                               interp::EarlierWork work, const interp::TouchedBytes& bytes) {
  const StreamOrder::Turn turn = begin_work(queue);
  std::optional<interp::EarlierAccess> earlier;
  for (const interp::Use use : {interp::Use::read, interp::Use::write}) {
    bytes.bytes(use, interp::Strength::weak)
        .for_each([&](std::uint64_t address, std::uint64_t size) {
          if (turn.has_rivals && (!earlier || earlier->severity() == Severity::warning)) {
            const auto found =
                history_.find_conflict(turn.clock, address, size, use, interp::Strength::weak);
            earlier = found ? found : earlier;
          }
        });
  }
  if (queue.is_remembered) {
    history_.add(
        std::make_shared<const WorkHistory::Work>(WorkHistory::Work{std::move(work), turn.moment}),
        bytes, turn.clock);
  }
  queue.last_launch = nullptr;
  if (!earlier) {
    return {};
  }
  const Diagnostic race = race_with(subject, *earlier);
  const std::optional<Diagnostic> kept = sink_.rules().apply(race);
  return kept ? WorkReport{.findings = {*kept}} : WorkReport{.allowed = {race}};
}

void* CpuWorker::allocate(CpuQueue* queue, std::size_t bytes, interp::Residence residence) {
  return with_memory([&](interp::GlobalMemory& memory) {
    std::byte* start = memory.allocate(bytes, residence);
    if (start == nullptr) {
      throw Unavailable(fmt::format("the CPU device cannot allocate {} bytes", bytes));
    }
    if (queue != nullptr) {
      add_work(*queue, "", {"the buffer's allocation"},
               written_range(std::bit_cast<std::uintptr_t>(start), bytes));
    }
    return start;
  });
}

WorkReport CpuWorker::release(CpuQueue* queue, const void* start) {
  const auto address = std::bit_cast<std::uintptr_t>(start);
  return with_memory([&](interp::GlobalMemory& memory) -> WorkReport {
    const std::uint64_t size = memory.region_at(address).size;
    if (!memory.free(address)) {
      return {.findings = {bad_release(memory, address)}, .ending = Ending::refused};
    }
    if (queue == nullptr) {
      order_.finish_all();
      return {};
    }
    WorkReport report = add_work(*queue, fmt::format("freeing a buffer of {} bytes", size), {},
                                 written_range(address, size));
    history_.forget(address, size);
    return report;
  });
}

void set_cpu_pause(void (*pause)()) {
  hosts_pause = pause;
}

void mark_unwritten(std::span<std::byte> bytes) {
  interp::fill_with_poison(bytes);
}

}  // namespace warpsmith
