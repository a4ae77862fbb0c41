// Holds one instruction to the spec, and says what it does as far as waits and hazards care.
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

/// The AMD rows of the table of targets, in its order, for rules that differ between them.
enum class Gpu : std::uint8_t { gfx90a, gfx942, gfx950 };

Target target_of(Gpu gpu);
std::string_view to_string(Gpu gpu);
std::optional<Gpu> gpu_named(std::string_view name);

/// What runs an instruction, which decides its wait counters and its hazards.
enum class Unit : std::uint8_t {
  salu,
  scalar_memory,
  valu,
  transcendental,  ///< As LLVM's TRANS flag has it.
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
    lane_select,  ///< Of v_readlane and v_writelane.
    matrix_c,
    implicit,  ///< vcc, m0, scc, or exec where it is written or is a plain operand.
  };

  Registers registers;
  Role role;
  bool is_read;
  bool is_written;
};

struct Match {
  std::string_view name;  ///< The mnemonic as the spec has it, with no suffix and no alias.
  Unit unit = Unit::salu;
  std::vector<Access> accesses = {};  ///< The explicit ones first, in order.
  bool is_dpp = false;
  /// It writes part of its result register, by SDWA's `dst_sel` or by `op_sel`.
  bool is_partial_write = false;
  /// It moves data between memory and LDS, at m0.
  bool is_load_to_lds = false;
  /// Of a matrix instruction on this GPU: 2, 4, 8 or 16.
  int passes = 0;
  const spec::Form* form = nullptr;
};

/// `column` is an operand's, or 0 for the mnemonic.
struct Complaint {
  FindingKind kind;
  std::string message;
  int column = 0;
};

struct Verdict {
  std::optional<Match> match;  ///< Empty exactly if llvm-mc refuses the instruction.
  /// Why it is refused, or else what llvm-mc takes but encodes as something else, like `s_nop 200`.
  std::optional<Complaint> complaint;
};

Verdict match(const Instruction& instruction, Gpu gpu);

}  // namespace warpsmith::amdgcn
