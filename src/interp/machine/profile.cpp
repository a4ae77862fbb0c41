#include "interp/machine/profile.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "interp/machine/machine.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

constexpr std::uint64_t banks = 32;
constexpr std::uint64_t sector_bytes = 32;

// One pass serves 128 bytes: a warp of 4-byte accesses, half of 8, or a quarter of 16. Different
// words of one bank within it take a pass more each.
std::uint64_t extra_passes(const std::vector<Access>& request) {
  std::map<unsigned, std::array<std::set<std::uint64_t>, banks>> words_by_pass;
  for (const Access& access : request) {
    const unsigned lanes_in_pass = 128 / std::clamp(access.size, 4U, 16U);
    for_each_lane(access.site.lanes, [&](unsigned lane) {
      for_each_word(access.address, access.size, [&](std::uint64_t word, std::uint8_t /*bytes*/) {
        words_by_pass[(lane + access.site.wave_lane) / lanes_in_pass].at(word % banks).insert(word);
      });
    });
  }
  std::uint64_t extra = 0;
  for (const auto& [pass, words] : words_by_pass) {
    extra +=
        std::ranges::max_element(words, {}, [](const auto& bank) { return bank.size(); })->size() -
        1;
  }
  return extra;
}

std::string ratio(std::uint64_t count, std::uint64_t per) {
  return per == 0 ? ""
                  : fmt::format("{:.1f}", static_cast<double>(count) / static_cast<double>(per));
}

std::string registers_in_words(const Execution& execution, unsigned lane, bool are_written) {
  constexpr std::size_t most_shown = 8;
  std::vector<std::string> values =
      execution.cluster.program.frontend->registers_in_words(execution, lane, are_written);
  if (values.size() > most_shown) {
    values.resize(most_shown);
    values.emplace_back("...");
  }
  return join(values, " ");
}

}  // namespace

void Profile::add_access(const Access& access) {
  // TMA and the tensor cores make no requests of a warp, and an mbarrier is no data.
  const Agent agent = agent_of(access.epoch.actor);
  if ((agent != Agent::thread && agent != Agent::copy && agent != Agent::lds_write) ||
      !access.is_request) {
    return;
  }
  if (access.space == Space::shared) {
    shared_.push_back(access);
  } else {
    for (std::uint64_t at = access.address; at < access.address + access.size; at += sector_bytes) {
      sectors_.push_back(at / sector_bytes);
    }
  }
}

void Profile::end_step(std::uint32_t step, std::uint64_t lanes) {
  std::ranges::sort(sectors_);
  counts_[step].add({.instructions = 1,
                     .lanes = static_cast<std::uint64_t>(std::popcount(lanes)),
                     .shared_requests = shared_.empty() ? 0U : 1U,
                     .bank_conflicts = extra_passes(shared_),
                     .global_requests = sectors_.empty() ? 0U : 1U,
                     .sectors = sectors_.size() - std::ranges::unique(sectors_).size()});
  shared_.clear();
  sectors_.clear();
}

void Profile::Counts::add(const Counts& other) {
  instructions += other.instructions;
  lanes += other.lanes;
  shared_requests += other.shared_requests;
  bank_conflicts += other.bank_conflicts;
  global_requests += other.global_requests;
  sectors += other.sectors;
}

std::string Profile::Counts::row(std::string_view name) const {
  const auto shown = [](std::uint64_t count, std::uint64_t requests) {
    return requests == 0 ? "" : std::to_string(count);
  };
  return fmt::format(
      "{:>12} {:>5} {:>8} {:>9} {:>8} {:>11}  {}\n", instructions, ratio(lanes, instructions),
      shown(shared_requests, shared_requests), shown(bank_conflicts, shared_requests),
      shown(global_requests, global_requests), ratio(sectors, global_requests), name);
}

std::string Profile::table(const Program& program, std::size_t shadow_bytes) const {
  std::map<std::pair<std::string, int>, Counts> by_line;
  std::map<std::pair<std::string, int>, std::string> spellings;
  Counts total;
  for (std::uint32_t step = 0; step < counts_.size(); ++step) {
    if (counts_[step].instructions == 0) {
      continue;
    }
    const std::string source = source_of(program, step);
    const std::size_t colon = source.rfind(':');
    const std::pair line =
        source.empty()
            ? std::pair(program.frontend->diagnose(step, {}, "").file, line_of(program, step))
            : std::pair(source.substr(0, colon),
                        parse_number<int>(source.substr(colon + 1)).value_or(0));
    by_line[line].add(counts_[step]);
    spellings.emplace(line, source.empty() ? " " + spelling_of(program, step) : "");
    total.add(counts_[step]);
  }
  std::string text = fmt::format("{:>12} {:>5} {:>8} {:>9} {:>8} {:>11}  line\n", "instructions",
                                 "lanes", "shared", "conflicts", "global", "sectors/req");
  for (const auto& [line, counts] : by_line) {
    text += counts.row(fmt::format("{}:{}{}", line.first, line.second, spellings.at(line)));
  }
  return text + total.row(fmt::format("all of {}, with {} KiB of shadow for global memory",
                                      program.kernel.name, shadow_bytes / 1024));
}

void run_observed(Execution& execution) {
  Grid& grid = execution.cluster.grid;
  const Program& program = grid.program;
  const TracedThread traced = grid.options.trace.value_or(TracedThread());
  const unsigned lane = traced.thread % program.warp_threads;
  const std::uint64_t threads = program.frontend->threads_in(execution);
  const bool is_traced = grid.options.trace && traced.block == execution.block().index &&
                         traced.thread / program.warp_threads == execution.warp.index &&
                         (threads >> lane & 1U) != 0;
  const std::string read = is_traced ? registers_in_words(execution, lane, false) : "";
  const auto print = [&](std::string_view outcome) {
    std::string text =
        grid.findings.line_in_words(execution.step) + ": " + spelling_of(program, execution.step);
    for (const std::string_view part : {std::string_view(read), outcome}) {
      text += part.empty() ? "" : " " + std::string(part);
    }
    grid.print(text + "\n");
  };
  const LaneMask lanes = execution.lanes;
  try {
    program.steps[execution.step].action(execution);
  } catch (const KernelFault&) {
    if (is_traced) {
      print("(stopped)");
    }
    throw;
  }
  // A lane that must wait runs the step again, except at a block's barrier.
  const LaneMask again =
      execution.warp.waiting & ~execution.warp.waiting_on(Wait::On::block_barrier);
  if (grid.options.stats && (lanes & ~again) != 0) {
    grid.profile.end_step(execution.step, (threads | (program.runs_waves() ? 0 : execution.lanes)) &
                                              ~std::uint64_t{again});
  }
  if (is_traced) {
    const std::string written = registers_in_words(execution, lane, true);
    const bool waits = (execution.warp.waiting & program.lane_of(traced.thread)) != 0;
    print(waits ? "(waits)" : (written.empty() ? "" : "-> ") + written);
  }
}

}  // namespace warpsmith::interp
