// Branches, calls, waits, the barrier, and the wave's own registers.
#include <fmt/core.h>

#include "interp/amdgcn/decoder.hpp"
#include "interp/amdgcn/in_flight.hpp"
#include "interp/machine/barriers.hpp"
#include "interp/machine/printing.hpp"
#include "support/affixes.hpp"
#include "support/expr/print_format.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp::gcn {
namespace {

namespace scalar = amdgcn::scalar;
using amdgcn::Operand;

void jump(Execution& execution, std::uint32_t target) {
  execution.warp.next_step[0] = target;
  execution.lanes = 0;
}

Action decode_branch(const Decoder& in, std::string_view condition) {
  const bool wants_set = condition.ends_with("nz") || condition == "scc1";
  int tested = condition.starts_with("vcc") ? scalar::vcc : scalar::exec;
  tested = condition.starts_with("scc") ? scalar::scc : tested;
  return [=, target = in.label()](Execution& execution) {
    if ((wave_of(execution).scalar(tested, 2) != 0) == wants_set) {
      jump(execution, target);
    }
  };
}

// s_branch, s_call_b64, s_getpc_b64, s_setpc_b64 and s_swappc_b64.
Action decode_jump(const Decoder& in) {
  Source target = in.source("ssrc");
  const bool has_label = in.find("target") != nullptr;
  target.constant = has_label ? address_of_step(in.label()) : target.constant;
  const bool jumps = in.name() != "s_getpc_b64";
  const std::optional link =
      in.find("sdst") != nullptr ? std::optional(in.range("sdst").first) : std::nullopt;
  return [=](Execution& execution) {
    Wave& wave = wave_of(execution);
    const Bits offset = target.value(wave) - code_base;
    if (link) {
      wave.set_scalar(*link, 2, address_of_step(execution.step + 1));
    }
    if (!jumps) {
      return;
    }
    if (offset % instruction_bytes != 0 ||
        offset / instruction_bytes >= execution.cluster.program.steps.size()) {
      stop(execution.cluster, site_of(execution),
           {FindingKind::out_of_bounds,
            fmt::format("this jumps to {:#x}, which is not the address of an instruction",
                        offset + code_base),
            "jump to a label's address, because instructions do not have their real sizes on the "
            "CPU device"});
    }
    jump(execution, static_cast<std::uint32_t>(offset / instruction_bytes));
  };
}

Action decode_mode_access(const Decoder& in) {
  const Operand& field = *in.find("field")->operand;
  const std::vector<Operand>& parts = field.arguments;
  const bool is_call = field.kind == Operand::Kind::call;
  const std::int64_t number = is_call ? parts[0].integer : field.integer & 63;
  if (number != 1 && !(is_call && parts[0].name == "HW_REG_MODE")) {
    in.unsupported("any register but HW_REG_MODE");
  }
  const std::int64_t packed =
      parts.size() == 3 ? parts[1].integer | (parts[2].integer - 1) << 5U : 31 << 5U;
  const std::int64_t place = is_call ? packed : field.integer >> 6U;
  const unsigned offset = place & 31;
  const auto mask = static_cast<std::uint32_t>(low_bits((place >> 5U & 31) + 1) << offset);
  if (in.name() == "s_getreg_b32") {
    return [=, to = in.range("sdst").first](Execution& execution) {
      wave_of(execution).set_scalar(to, 1, (wave_of(execution).mode & mask) >> offset);
    };
  }
  return [=, from = in.source(in.operands()[1])](Execution& execution) {
    Wave& wave = wave_of(execution);
    wave.mode =
        (wave.mode & ~mask) | (static_cast<std::uint32_t>(from.value(wave) << offset) & mask);
  };
}

// m0 holds the index in its low byte, and from bit 12 on, a mask of the operands that are indexed.
Action decode_indexing(const Decoder& in, std::string_view part) {
  Bits operands = 0;
  if (const BoundOperand* mode = in.find("mode")) {
    operands = mode->operand->integer;
    for (const Operand& name : mode->operand->arguments) {
      operands |= name.name == "DST" ? 8 : 1 << (name.name.back() - '0');
    }
  }
  const Bits changed =
      (in.find("ssrc") != nullptr ? 0xFF : 0) | (in.find("mode") != nullptr ? 0xF000 : 0);
  return [=, index = in.source("ssrc")](Execution& execution) {
    Wave& wave = wave_of(execution);
    wave.is_indexing = part == "on" || (part != "off" && wave.is_indexing);
    const Bits value = (index.value(wave) & 0xFFU) | operands << 12U;
    wave.set_scalar(scalar::m0, 1, (wave.scalar(scalar::m0) & ~changed) | value);
  };
}

void end_wave(Execution& execution) {
  wait_for(execution, {0, 0});
  exit_lanes(execution);
}

void trap(Execution& execution) {
  stop(execution.cluster, site_of(execution),
       {FindingKind::trap, "the kernel trapped",
        "trace this thread (--trace) to see what led here"});
}

void print_lanes(Execution& execution) {
  const Wave& wave = wave_of(execution);
  for_each_active(wave.exec(), [&](unsigned lane) {
    const auto read = [&](std::uint64_t offset, std::size_t size) {
      const Bits first = wave.scalar(scalar::m0) + offset / 4;
      if (first + size / 4 > wave.vectors.size()) {
        stop(execution.cluster, site_of(execution, lane),
             {FindingKind::operand, "the arguments of this print lie beyond the kernel's registers",
              "put the number of the first VGPR in m0"});
      }
      return wave.vector(static_cast<int>(first), static_cast<int>(size / 4), lane);
    };
    print(execution, 0, read(0, 8),
          [&](std::uint64_t offset, std::size_t size) { return read(8 + offset, size); });
  });
}

// These instructions affect only caches, timing and profilers.
bool changes_nothing(std::string_view name) {
  static const std::vector<std::string_view> names = split(
      "s_nop v_nop ds_nop v_clrexcp s_setprio s_wakeup s_icache_inv s_incperflevel s_decperflevel "
      "s_ttracedata s_dcache_inv s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol buffer_inv "
      "buffer_invl2 buffer_wbinvl1 buffer_wbinvl1_vol",
      ' ');
  return contains(names, name) || name.starts_with("s_cbranch_cdbg");
}

}  // namespace

Action decode_control(Decoder& in) {
  std::string_view name = in.name();
  if (changes_nothing(name)) {
    if (in.match().is_dpp) {
      take_dpp(in);
    }
    return [](Execution& /*execution*/) {
    };
  }
  if (name == "s_waitcnt") {
    return [counts = amdgcn::counts_of(in.instruction())](Execution& execution) {
      wait_for(execution, counts);
    };
  }
  if (name == "s_barrier") {
    return [](Execution& execution) {
      arrive_at_block_barrier(execution, {0, 0, true});
    };
  }
  if (name == "s_sleep") {
    return [](Execution& execution) {
      execution.ends_turn = true;
    };
  }
  if (name == "s_endpgm") {
    return end_wave;
  }
  if (name == "s_trap") {
    return in.instruction().operands.at(0).integer == print_trap ? print_lanes : trap;
  }
  if (name == "s_branch" || name == "s_call_b64" || name.ends_with("pc_b64")) {
    return decode_jump(in);
  }
  if (name.starts_with("s_setreg") || name == "s_getreg_b32") {
    return decode_mode_access(in);
  }
  if (remove_prefix(name, "s_set_gpr_idx_")) {
    return decode_indexing(in, name);
  }
  if (remove_prefix(name, "s_cbranch_") && !name.ends_with("fork") && name != "join") {
    return decode_branch(in, name);
  }
  return {};
}

}  // namespace warpsmith::interp::gcn
