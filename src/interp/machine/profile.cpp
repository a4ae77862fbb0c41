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

// One pass serves 128 bytes: a whole warp of 4-byte accesses, half a warp of 8-byte ones, or a
// quarter of 16-byte ones. Each further word in the same bank takes an extra pass.
std::uint64_t extra_passes(const std::vector<Access>& request) {
  std::map<unsigned, std::array<std::set<std::uint64_t>, banks>> words_by_pass;
  for (const Access& access : request) {
    const unsigned lanes_in_pass = 128 / std::clamp(access.size, 4U, 16U);
    for_each_lane(access.site.lanes, [&](unsigned lane) {
      auto& pass = words_by_pass[(lane + access.site.wave_lane) / lanes_in_pass];
      for (std::uint64_t word = access.address / 4; 4 * word < access.address + access.size;
           ++word) {
        pass.at(word % banks).insert(word);
      }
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

void add_counts(LaunchCounts& total, const LaunchCounts& more) {
  total.instructions += more.instructions;
  total.lanes += more.lanes;
  total.shared_requests += more.shared_requests;
  total.bank_conflicts += more.bank_conflicts;
  total.global_requests += more.global_requests;
  total.sectors += more.sectors;
}

std::string table_row(const LaunchCounts& counts, std::string_view name) {
  const auto shown = [](std::uint64_t count, std::uint64_t requests) {
    return requests == 0 ? "" : std::to_string(count);
  };
  return fmt::format("{:>12} {:>5} {:>8} {:>9} {:>8} {:>11}  {}\n", counts.instructions,
                     ratio(counts.lanes, counts.instructions),
                     shown(counts.shared_requests, counts.shared_requests),
                     shown(counts.bank_conflicts, counts.shared_requests),
                     shown(counts.global_requests, counts.global_requests),
                     ratio(counts.sectors, counts.global_requests), name);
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
  // Accesses by TMA and the tensor cores, and accesses to mbarriers, do not count as requests.
  const Agent agent = agent_of(access.epoch.actor);
  if ((agent != Agent::thread && agent != Agent::copy && agent != Agent::lds_write) ||
      !access.is_request) {
    return;
  }
  if (access.lane_bytes != 0) {
    for_each_piece(access, [&](const Access& piece) { add_access(piece); });
  } else if (access.space == Space::shared) {
    shared_.push_back(access);
  } else {
    for (std::uint64_t at = access.address; at < access.address + access.size; at += sector_bytes) {
      sectors_.push_back(at / sector_bytes);
    }
  }
}

void Profile::end_step(std::uint32_t step, std::uint64_t lanes) {
  std::ranges::sort(sectors_);
  add_counts(counts_[step], {.instructions = 1,
                             .lanes = static_cast<std::uint64_t>(std::popcount(lanes)),
                             .shared_requests = shared_.empty() ? 0U : 1U,
                             .bank_conflicts = extra_passes(shared_),
                             .global_requests = sectors_.empty() ? 0U : 1U,
                             .sectors = sectors_.size() - std::ranges::unique(sectors_).size()});
  shared_.clear();
  sectors_.clear();
}

LaunchCounts Profile::total() const {
  LaunchCounts total;
  for (const LaunchCounts& counts : counts_) {
    add_counts(total, counts);
  }
  return total;
}

std::string Profile::table(const Program& program, std::size_t shadow_bytes) const {
  std::map<std::pair<std::string, int>, LaunchCounts> by_line;
  std::map<std::pair<std::string, int>, std::string> spellings;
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
    add_counts(by_line[line], counts_[step]);
    spellings.emplace(line, source.empty() ? " " + spelling_of(program, step) : "");
  }
  std::string text = fmt::format("{:>12} {:>5} {:>8} {:>9} {:>8} {:>11}  line\n", "instructions",
                                 "lanes", "shared", "conflicts", "global", "sectors/req");
  for (const auto& [line, counts] : by_line) {
    text += table_row(counts, fmt::format("{}:{}{}", line.first, line.second, spellings.at(line)));
  }
  return text + table_row(total(), fmt::format("all of {}, with {} KiB of shadow for global memory",
                                               program.name, shadow_bytes / 1024));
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
  } catch (const LaunchStopped&) {
    if (is_traced) {
      print("(stopped)");
    }
    throw;
  }
  // A waiting lane executes the step again later, unless it waits at a block barrier.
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
