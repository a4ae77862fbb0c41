#include "interp/amdgcn/unwritten.hpp"

#include "interp/memory/flaws.hpp"

namespace warpsmith::interp::gcn {
namespace {

using amdgcn::File;
using amdgcn::Unit;

template <class F>
void for_each_vector(const amdgcn::Access& access, int vgprs, const F& act) {
  const amdgcn::Registers& named = access.registers;
  for (int i = 0; named.file != File::scalar && i < named.count; ++i) {
    act(named.first + i + (named.file == File::agpr ? vgprs : 0));
  }
}

// v_cndmask reads only the source that its mask picks.
WaveMask lanes_reading(const Wave& wave, const amdgcn::Step& step, const amdgcn::Access& access) {
  if (step.match.name != "v_cndmask_b32") {
    return wave.exec();
  }
  const WaveMask mask = wave.scalar(step.match.accesses.back().registers.first, 2);
  const auto is_operand = [&](std::size_t index) {
    return step.instruction.operands[index].registers == access.registers;
  };
  return wave.exec() & ((is_operand(1) ? ~mask : 0) | (is_operand(2) ? mask : 0));
}

// Whether the instruction only computes vector results, each within its own lane.
bool only_computes(const amdgcn::Match& match) {
  const bool is_alu =
      match.unit == Unit::valu || match.unit == Unit::transcendental || match.unit == Unit::dot;
  return is_alu && !match.is_dpp && !match.name.starts_with("v_permlane") &&
         !match.accesses.empty() && match.accesses[0].registers.file != File::scalar;
}

}  // namespace

void follow_unwritten(const Execution& execution, const amdgcn::Step& step, int vgprs) {
  Wave& wave = wave_of(execution);
  UnwrittenLanes read;
  for (const amdgcn::Access& access : step.match.accesses) {
    for_each_vector(access, vgprs, [&](int index) {
      const auto held = wave.unwritten.find(index);
      if (access.is_read && held != wave.unwritten.end()) {
        const WaveMask lanes = held->second.lanes & lanes_reading(wave, step, access);
        read = {read.lanes | lanes, lanes != 0 ? held->second.origin : read.origin};
      }
    });
  }
  if (read.lanes != 0 && !only_computes(step.match)) {
    report_flaw(execution.cluster, read.origin, execution.step);
    read.lanes = 0;
  }
  for (const amdgcn::Access& access : step.match.accesses) {
    for_each_vector(access, vgprs, [&](int index) {
      if (access.is_written) {
        UnwrittenLanes& held = wave.unwritten[index];
        held = {(held.lanes & ~wave.exec()) | read.lanes,
                read.lanes != 0 ? read.origin : held.origin};
      }
    });
  }
  std::erase_if(wave.unwritten, [](const auto& entry) { return entry.second.lanes == 0; });
}

}  // namespace warpsmith::interp::gcn
