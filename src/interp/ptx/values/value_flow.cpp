#include "interp/ptx/values/value_flow.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "interp/memory/flaws.hpp"
#include "interp/ptx/decoder.hpp"

namespace warpsmith::interp {
namespace {

constexpr std::uint8_t used = 0xFF;

Explanation explain_cause(Cause cause) {
  switch (cause) {
    case Cause::oversized_shift:
      return {
          "this shifts by at least the width of its type; an NVIDIA GPU clamps the amount, but "
          "an AMD GPU takes its low bits",
          "keep the amount below the width"};
    case Cause::zero_divisor:
      return {"this divides by zero, and the result differs between GPUs",
              "test the divisor first"};
    case Cause::absent_lane:
      return {"this takes a value from a lane that has exited, or is not in the member mask",
              "keep every lane running until after the shuffle, or discard such values"};
    case Cause::failed_cancel:
      return {"this takes a block's index from the response of a try_cancel that failed",
              "use the index only if is_canceled is true"};
    default:
      return {"this calculates with a register that nothing has written",
              "give the register a value first; an accumulator must start as zero"};
  }
}

LaneMask local_lanes(const Execution& execution, const AddressOperand& address) {
  return lanes_with(execution.lanes, [&](unsigned lane) {
    return address.in.space == Space::local ||
           (address.in.space == Space::generic &&
            address.value(execution, lane) - window_of(Space::local) < window_size);
  });
}

Access resolved(const Execution& execution, const AddressOperand& address, unsigned lane) {
  Access access = address.access(execution, lane, 1, Use::write);
  Cluster::resolve(access);
  return access;
}

}  // namespace

ValueFlow::ValueFlow(const PtxProgram& program)
    : sources_(program.slot_count), load_states_(program.steps.size()) {}

void ValueFlow::mark_unset(std::span<const Slot> slots) {
  for (const Slot slot : slots) {
    of(slot).undefined.lanes = all_lanes;
  }
}

ValueFlow::Source ValueFlow::operands_of(const Instruction& instruction, LaneMask lanes) const {
  Source all = {.array = instruction.array};
  int arrays = instruction.array != 0 ? 1 : 0;
  unsigned count = 0;
  for (const RegisterUse& operand : instruction.registers) {
    if (operand.is_written) {
      continue;
    }
    const Source& source = of(operand.slot);
    all.loads |= source.loads;
    if ((source.undefined.lanes & lanes) != 0) {
      all.undefined = all.undefined.joined(source.undefined.in(lanes));
    }
    arrays += source.array != 0 ? 1 : 0;
    all.array = count < instruction.address_sources ? all.array | source.array : all.array;
    ++count;
  }
  all.array = arrays == 1 && instruction.address_sources > 0 ? all.array : 0;
  if (all.undefined.cause == Cause::padding && !instruction.repacks) {
    all.undefined.cause = Cause::memory;
  }
  // Compilers pack a value with padding or an unset register, and later take only the value.
  if (all.undefined.cause <= Cause::padding && instruction.flow == Flow::moves && count > 1) {
    all.undefined.lanes = 0;
  }
  return all;
}

void ValueFlow::follow(Execution& execution, LaneMask unguarded) {
  const Slot guard = execution.cluster.program.steps[execution.step].guard.slot;
  if (guard != Slot::one) {
    use(execution, {of(guard).loads, of(guard).undefined.in(unguarded)});
  }
  if (execution.lanes == 0) {
    return;
  }
  const Instruction& instruction = instruction_of(execution);
  Source operands = operands_of(instruction, execution.lanes);
  Undefined& undefined = operands.undefined;
  if (instruction.flow == Flow::mixes) {
    for (const RegisterUse& result : instruction.registers) {
      of(result.slot).loads |= result.is_written ? operands.loads : 0;
      of(result.slot).array = result.is_written ? 0 : of(result.slot).array;
    }
    return;
  }
  if (instruction.flow == Flow::stores) {
    use(execution, {operands.loads});
    return;
  }
  if (instruction.flow == Flow::uses || instruction.flow == Flow::loads) {
    use(execution, std::exchange(operands, {}));
  } else if (undefined.lanes != 0 && instruction.flow == Flow::selects) {
    undefined.lanes = lanes_affected(execution, undefined.lanes);
  } else if (undefined.lanes != 0 && instruction.flow == Flow::calculates) {
    undefined = after_arithmetic(undefined, execution.step);
  }
  if (instruction.flow != Flow::loads) {
    set_results(execution, operands);
  }
}

void ValueFlow::set_results(const Execution& execution, const Source& result) {
  const LaneMask others = execution.warp.alive & ~execution.lanes;
  for (const RegisterUse& operand : instruction_of(execution).registers) {
    if (!operand.is_written) {
      continue;
    }
    Source& held = of(operand.slot);
    if (others == 0) {
      held = result;
      continue;
    }
    const bool is_first = held.undefined.cause == Cause::unset && held.undefined.lanes == all_lanes;
    held = {held.loads | result.loads, held.undefined.in(others).joined(result.undefined),
            is_first || held.array == result.array ? result.array : std::uint16_t{0}};
  }
}

void ValueFlow::set_undefined(Slot slot, LaneMask among, const Undefined& value) {
  Undefined& held = of(slot).undefined;
  held = held.in(~among).joined(value.in(among));
}

void ValueFlow::add_undefined(Slot slot, const Undefined& value) {
  if (value.lanes != 0) {
    of(slot).undefined = of(slot).undefined.joined(value);
  }
}

void ValueFlow::add_to_results(const Execution& execution, const Undefined& value) {
  for (const RegisterUse& operand : instruction_of(execution).registers) {
    if (operand.is_written) {
      of(operand.slot).undefined = of(operand.slot).undefined.joined(value);
    }
  }
}

void ValueFlow::start_load(const Execution& execution) {
  set_results(execution, {bit_of_load(execution.step)});
}

LaneMask ValueFlow::start_store(Execution& execution, const AddressOperand& address,
                                std::span<const Slot> values, std::uint32_t size) {
  Undefined stored;
  for (const Slot slot : values) {
    const Undefined value = of(slot).undefined.in(execution.lanes);
    stored = value.lanes != 0 && value.cause != Cause::unset ? stored.joined(value) : stored;
  }
  Undefined used = of(address.base).undefined.in(execution.lanes);
  const LaneMask local = stored.lanes == 0 && local_.empty() ? 0 : local_lanes(execution, address);
  const LaneMask spoiling = stored.lanes == 0 ? 0 : spoiling_lanes(execution, address, stored);
  if (stored.cause != Cause::padding && (stored.lanes & ~local & ~spoiling) != 0) {
    used = used.joined(stored.in(~local & ~spoiling));
  }
  use(execution, {0, used});
  for_each_lane(local, [&](unsigned lane) {
    const std::uint64_t start = address.value(execution, lane) % window_size;
    for (std::size_t i = 0; i < values.size(); ++i) {
      Undefined value = of(values[i]).undefined;
      value.calls = std::exchange(value.has_calls, true) ? value.calls : execution.site(lane).calls;
      local_.store(lane, start + i * size, size, value);
    }
  });
  return spoiling;
}

// A read that follows a wait for the wrong phase is reported at once, while that is still known.
LaneMask ValueFlow::spoiling_lanes(const Execution& execution, const AddressOperand& address,
                                   const Undefined& stored) const {
  if (stored.cause != Cause::memory || execution.warp.stale_wait ||
      flawed_read_of(stored).flaw != Flaw::unwritten) {
    return 0;
  }
  return lanes_with(stored.lanes, [&](unsigned lane) {
    return resolved(execution, address, lane).space == Space::shared;
  });
}

void ValueFlow::spoil(Execution& execution, const AddressOperand& address,
                      std::span<const Slot> values, std::uint32_t size, LaneMask lanes) const {
  for_each_lane(lanes, [&](unsigned lane) {
    const std::uint64_t start = resolved(execution, address, lane).address;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Undefined value = of(values[i]).undefined.in(lane_bit(lane));
      if (value.lanes != 0 && value.cause == Cause::memory) {
        execution.cluster.spoiled.add(start + i * size, size, flawed_read_of(value));
      }
    }
  });
}

const Access& ValueFlow::flawed_read_of(const Undefined& value) const {
  const std::vector<Access>& pieces = flawed_reads_.at(value.origin);
  const auto own = std::ranges::find_if(
      pieces, [&](const Access& piece) { return (piece.site.lanes & value.lanes) != 0; });
  return own == pieces.end() ? pieces.front() : *own;
}

void ValueFlow::start_load(const Execution& execution, const AddressOperand& address,
                           std::span<const Slot> values, std::uint32_t size) {
  start_load(execution);
  for_each_lane(local_.empty() ? 0 : local_lanes(execution, address), [&](unsigned lane) {
    const std::uint64_t start = address.value(execution, lane) % window_size;
    for (std::size_t i = 0; i < values.size(); ++i) {
      add_undefined(values[i], local_.load(lane, start + i * size, size));
    }
  });
}

void ValueFlow::use_local_memory(Execution& execution, unsigned lane, std::uint64_t address,
                                 std::uint64_t size) {
  use(execution, {0, local_.load(lane, address % window_size, size)});
}

Undefined ValueFlow::from_memory(const Execution& execution, std::span<const Access> pieces,
                                 LaneMask lanes) {
  flawed_reads_[execution.step].assign(pieces.begin(), pieces.end());
  return {lanes, execution.step, Cause::memory};
}

std::uint64_t ValueFlow::bit_of_load(std::uint32_t step) {
  std::uint8_t& state = load_states_[step];
  if (state == 0 && free_ == 0 && pending_ != ~std::uint64_t{0}) {
    for (Source& source : sources_) {
      source.loads &= pending_;
    }
    free_ = ~pending_;
  }
  if (state == 0 && free_ == 0) {
    state = used;
  } else if (state == 0) {
    const int bit = std::countr_zero(free_);
    free_ &= free_ - 1;
    pending_ |= std::uint64_t{1} << bit;
    steps_of_bits_.at(bit) = step;
    state = static_cast<std::uint8_t>(bit + 1);
  }
  return state == used ? 0 : std::uint64_t{1} << (state - 1);
}

std::vector<std::uint32_t> ValueFlow::unused_loads() const {
  std::vector<std::uint32_t> steps;
  for (std::uint64_t bits = pending_; bits != 0; bits &= bits - 1) {
    steps.push_back(steps_of_bits_.at(std::countr_zero(bits)));
  }
  return steps;
}

void ValueFlow::use(Execution& execution, const Source& source) {
  for (std::uint64_t bits = source.loads & pending_; bits != 0; bits &= bits - 1) {
    load_states_[steps_of_bits_.at(std::countr_zero(bits))] = used;
  }
  pending_ &= ~source.loads;
  if (source.undefined.lanes != 0 && source.undefined.cause != Cause::unset) {
    report_use(execution, source.undefined);
  }
}

void ValueFlow::report_use(Execution& execution, const Undefined& value) {
  Cluster& cluster = execution.cluster;
  if (value.cause == Cause::memory || value.cause == Cause::padding) {
    report_flaw(cluster, flawed_read_of(value), execution.site().point());
    return;
  }
  const bool is_of_operand = value.cause < Cause::calculated_from_unset;
  Site site = execution.warp.site_at(value.origin, value.lanes);
  site.calls = value.has_calls ? value.calls : site.calls;
  report(cluster,
         {is_of_operand ? FindingKind::operand : FindingKind::uninitialized, site, site.point(),
          value.cause >= Cause::absent_lane ? Severity::error : Severity::warning},
         [&] {
           Explanation text = explain_cause(value.cause);
           text.notes = {"the value is used at " +
                         cluster.grid.findings.line_in_words(execution.site().point())};
           return text;
         });
}

// Computes what the step's result would be if every undefined source were `bits`.
Row ValueFlow::result_with(Execution& execution, std::uint64_t bits) const {
  const std::vector<RegisterUse>& operands = instruction_of(execution).registers;
  std::array<Row, 4> saved;  // A select has at most three sources.
  for (std::size_t i = 0; i < operands.size(); ++i) {
    saved.at(i) = execution.row(operands[i].slot);
  }
  for (const RegisterUse& operand : operands) {
    Row& row = execution.row(operand.slot);
    for_each_lane(of(operand.slot).undefined.lanes, [&](unsigned lane) { row[lane] = bits; });
  }
  execution.cluster.program.steps[execution.step].action(execution);
  const Row result = execution.row(operands[0].slot);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    execution.row(operands[i].slot) = saved.at(i);
  }
  return result;
}

LaneMask ValueFlow::lanes_affected(Execution& execution, LaneMask among) const {
  const Type type = instruction_of(execution).registers[0].type;
  const unsigned spare = type == pred ? 63 : 64 - 8 * size_of(type);
  const Row low = result_with(execution, 0);
  const Row high = result_with(execution, ~std::uint64_t{0});
  return lanes_with(among, [&](unsigned lane) { return (low[lane] ^ high[lane]) << spare != 0; });
}

}  // namespace warpsmith::interp
