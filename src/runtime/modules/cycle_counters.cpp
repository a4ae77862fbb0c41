#include "warpsmith/runtime/cycle_counters.hpp"

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "support/debug_variables.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

void add_slot(CycleCount& sum, const debug::CycleSlot& slot) {
  sum.cycles += slot.cycles;
  sum.passes += slot.passes;
}

}  // namespace

double CycleCount::average() const {
  return passes == 0 ? 0 : static_cast<double>(cycles) / static_cast<double>(passes);
}

CycleCounters::CycleCounters(const LoadedModule& module)
    : CycleCounters(std::vector<LoadedModule>{module}) {}

CycleCounters::CycleCounters(const Kernel& kernel) : CycleCounters(kernel.modules()) {}

CycleCounters::CycleCounters(const std::vector<LoadedModule>& modules) {
  for (const LoadedModule& module : modules) {
    for (const std::string& name : module.variables()) {
      std::string_view region = name;
      if (remove_prefix(region, debug::cycles_variable_prefix)) {
        counters_[std::string(region)].push_back(module.variable(name));
      }
    }
  }
  if (counters_.empty()) {
    throw Error(FindingKind::argument,
                "this kernel has no cycle counters; it must be PTX with a timed region, built with "
                "DebugOptions::counts_cycles or WARPSMITH_COUNT_CYCLES=1");
  }
}

std::vector<std::string> CycleCounters::regions() const {
  std::vector<std::string> names;
  names.reserve(counters_.size());
  for (const auto& [name, buffers] : counters_) {
    names.push_back(name);
  }
  return names;
}

RegionCycles CycleCounters::read(std::string_view region) const {
  const auto found = counters_.find(region);
  if (found == counters_.end()) {
    throw Error(FindingKind::argument,
                fmt::format("there is no timed region named '{}'; the kernel has {}", region,
                            join(regions(), ", ")));
  }
  RegionCycles sums = {{}, std::vector<CycleCount>(debug::cycle_columns)};
  for (const Buffer& buffer : found->second) {
    const std::vector<debug::CycleSlot> slots = buffer.download<debug::CycleSlot>();
    for (std::size_t i = 0; i < slots.size(); ++i) {
      add_slot(sums.total, slots[i]);
      add_slot(sums.warps[i % debug::cycle_columns], slots[i]);
    }
  }
  while (!sums.warps.empty() && sums.warps.back().passes == 0) {
    sums.warps.pop_back();
  }
  return sums;
}

void CycleCounters::reset() const {
  for (const auto& [name, buffers] : counters_) {
    for (const Buffer& buffer : buffers) {
      buffer.fill(std::byte{0});
    }
  }
}

}  // namespace warpsmith
