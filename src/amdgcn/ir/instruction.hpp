// An instruction after macros are expanded and symbols evaluated. Nothing here needs the spec.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/amdgcn/file.hpp"
#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

/// The operand encodings of the named scalar registers. s0 to s101 come before them.
namespace scalar {
inline constexpr int flat_scratch = 102;
inline constexpr int xnack_mask = 104;
inline constexpr int vcc = 106;
inline constexpr int ttmp = 108;
inline constexpr int m0 = 124;
inline constexpr int null = 125;
inline constexpr int exec = 126;
inline constexpr int shared_base = 235;  ///< Then shared_limit, private_base and private_limit.
inline constexpr int pops_exiting_wave_id = 239;
inline constexpr int vccz = 251;
inline constexpr int execz = 252;
inline constexpr int scc = 253;
inline constexpr int lds_direct = 254;
}  // namespace scalar

/// A range of registers that exist. It may still be misaligned, or of a size that no instruction
/// accepts.
struct Registers {
  File file = File::scalar;
  int first = 0;
  int count = 1;

  bool overlaps(const Registers& other) const {
    return file == other.file && first < other.first + other.count && other.first < first + count;
  }
  friend bool operator==(const Registers&, const Registers&) = default;
};

/// "v[4:7]", "s2" or "vcc".
std::string to_string(const Registers& registers);

struct Operand {
  enum class Kind : std::uint8_t {
    registers,
    integer,   ///< Any expression whose value is known at this line.
    real,      ///< Its sign is part of the number.
    name,      ///< A word with no value: `off`, `glc`, `BYTE_0`, a label, a later `.set`.
    symbolic,  ///< Any other expression, resolved by layout or linking: `f@rel32@lo+4`.
    string,    ///< `name` is the text between the quotes.
    modifier,  ///< `name:argument`. The one argument may be a list or a call.
    /// `name(arguments)`, such as `vmcnt(0)`. Calls joined by `&` are separate operands.
    call,
    list,  ///< `[arguments]`, unless they are consecutive registers.
  };

  Kind kind = Kind::integer;
  Registers registers = {};
  std::int64_t integer = 0;
  double real = 0;
  std::string name = {};
  std::vector<Operand> arguments = {};
  bool is_negated = false;        ///< `-v0`, `-|1.0|` or `neg(...)`
  bool is_absolute = false;       ///< `|v0|` or `abs(...)`
  bool is_sign_extended = false;  ///< `sext(...)`
  bool is_literal = false;        ///< `lit(...)`, which is never encoded as an inline constant
  int column = 0;
  std::optional<Node> unresolved = {};  ///< The expression of a name or a symbolic operand.
  std::string spelling = {};            ///< The result of `Symbols::spelling_of(*unresolved)`.
};

struct Instruction {
  std::string mnemonic;           ///< In lower case, with any suffix such as `_e64`.
  std::vector<Operand> operands;  ///< The operands and the modifiers, in order.
};

}  // namespace warpsmith::amdgcn
