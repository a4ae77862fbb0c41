// Validates one instruction against the spec, and describes what the wait and hazard checks need to
// know about it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "amdgcn/ir/instruction.hpp"
#include "warpsmith/support/target.hpp"

namespace warpsmith::amdgcn {

namespace spec {
struct Form;
}

/// The AMD entries of the target table, in the same order, for rules that differ between them.
enum class Gpu : std::uint8_t { gfx908, gfx90a, gfx940, gfx941, gfx942, gfx950 };

constexpr bool is_before_cdna3(Gpu gpu) {
  return gpu < Gpu::gfx940;
}

Target target_of(Gpu gpu);
std::string_view to_string(Gpu gpu);
std::optional<Gpu> gpu_named(std::string_view name);

/// The unit that executes an instruction, which decides its wait counters and its hazards.
enum class Unit : std::uint8_t {
  salu,
  scalar_memory,
  valu,
  transcendental,  ///< The instructions with LLVM's TRANS flag.
  dot,
  matrix,  ///< MFMA and SMFMAC
  lds,
  global,  ///< Also scratch, buffers, typed buffers and images.
  flat,
};

/// A register that an instruction touches. An accumulator that it updates is both read and written.
struct Access {
  enum class Role : std::uint8_t {
    result,
    source,
    address,      ///< Also a buffer's descriptor and its offsets.
    data,         ///< What a store or an atomic sends.
    lane_select,  ///< The lane operand of v_readlane and v_writelane.
    matrix_c,
    implicit,  ///< vcc, m0 or scc, and exec if it is written or read as an ordinary operand.
  };

  Registers registers;
  Role role;
  bool is_read;
  bool is_written;
};

struct Match {
  std::string_view name;  ///< The spec's mnemonic, with no suffix and with aliases resolved.
  Unit unit = Unit::salu;
  std::vector<Access> accesses = {};  ///< The explicit ones first, in order.
  bool is_dpp = false;
  /// Whether it writes only part of its result register, through SDWA's `dst_sel` or `op_sel`.
  bool is_partial_write = false;
  /// Whether it moves data between memory and LDS, at the LDS address in m0.
  bool is_load_to_lds = false;
  /// The passes that a matrix instruction takes on this GPU: 2, 4, 8 or 16.
  int passes = 0;
  const spec::Form* form = nullptr;
};

/// `column` is the offending operand's column, or 0 for the mnemonic.
struct Complaint {
  FindingKind kind;
  std::string message;
  int column = 0;
};

struct Verdict {
  std::optional<Match> match;  ///< Empty exactly if llvm-mc refuses the instruction.
  /// Why the instruction is rejected. If there is a match, this is a warning about something that
  /// llvm-mc accepts but encodes differently, such as `s_nop 200`.
  std::optional<Complaint> complaint;
};

Verdict match(const Instruction& instruction, Gpu gpu);

}  // namespace warpsmith::amdgcn
