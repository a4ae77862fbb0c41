// The tables that are generated from spec/amdgcn. docs/amdgcn-spec.md explains the enumerators.
#pragma once

#include <array>
#include <initializer_list>
#include <limits>
#include <span>

#include "amdgcn/checker/match.hpp"

namespace warpsmith::amdgcn::spec {

inline constexpr std::array all_gpus = {Gpu::gfx908, Gpu::gfx90a, Gpu::gfx940,
                                        Gpu::gfx941, Gpu::gfx942, Gpu::gfx950};

struct Gpus {
  unsigned bits = 0;

  bool has(Gpu gpu) const { return (bits >> static_cast<unsigned>(gpu) & 1U) != 0; }
  void add(Gpu gpu) { bits |= 1U << static_cast<unsigned>(gpu); }
};

template <class Flag>
class Flags {
 public:
  constexpr Flags(std::initializer_list<Flag> flags) {
    for (const Flag flag : flags) {
      bits_ |= 1U << static_cast<unsigned>(flag);
    }
  }
  bool has(Flag flag) const { return (bits_ >> static_cast<unsigned>(flag) & 1U) != 0; }

 private:
  std::uint32_t bits_ = 0;
};

enum class Trait : std::uint8_t {
  // What the operand may be.
  v,
  a,
  s,
  vcc,
  off,
  inline_constant,
  literal,
  // Its source modifiers. With `folds`, the assembler applies neg and abs to a constant itself.
  neg,
  abs,
  sext,
  folds,
  // Restrictions on which registers it may use.
  no_m0,
  no_exec,
  no_exec_hi,
  even,
  mask,  ///< One bit per lane. llvm-mc also accepts values such as src_scc here.
  unaligned,
  tied,  ///< In the same file as the other tied operands.
  // Its width.
  or_fewer,
  one_or_two,  ///< llvm-mc takes either, and encodes the first register.
  by_dmask,
  by_cbsz,
  by_blgp,
};

enum class Type : std::uint8_t {
  b16,
  f16,
  bf16,
  b32,
  f32,
  b64,
  f64,
  pk_b16,
  pk_f16,
  pk_bf16,
  pk_f32,
};

enum class Syntax : std::uint8_t {
  none,  ///< A modifier that is a flag, or an operand that its traits describe.
  integer,
  number,  ///< Also accepts a real, whose bits are truncated to the field.
  word,
  bits,
  quad,
  label,
  hwreg,
  waitcnt,
  sendmsg,
  gpr_idx,
  swizzle,
  format,
};

struct Range {
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();

  bool has(std::int64_t value) const { return low <= value && value <= high; }
};

struct Values {
  Syntax syntax = Syntax::none;
  Range accepted = {};
  Range encodable = {};
  std::string_view words = {};  ///< Separated by commas.
};

struct OperandSpec {
  std::string_view name;
  Flags<Trait> traits;
  Type type;
  int width;
  Values values;
  Access::Role role;
  bool is_read;
  bool is_written;
  bool is_optional;

  bool has(Trait trait) const { return traits.has(trait); }
};

struct ModifierSpec {
  std::string_view name;
  Values values;
  Gpus gpus;
  int slot;        ///< Slots come in order, and the modifiers of one slot in any order.
  bool is_choice;  ///< Only one modifier of its slot may be given.
  bool is_required;
};

enum class Encoding : std::uint8_t { e32, e64, dpp, sdwa };
enum class Rule : std::uint8_t { to_lds, selects_result, split_format, unchecked_overlap };

/// Everything about a form except its name and its GPUs. Many forms share one shape.
struct Shape {
  std::string_view doc;
  Unit unit;
  Encoding encoding;
  std::span<const OperandSpec> operands;
  std::span<const ModifierSpec> modifiers;
  std::span<const Access> implicit;
  Flags<Rule> rules;
  std::array<int, all_gpus.size()> passes;
};

struct Form {
  std::string_view spelling;  ///< The name, or an alias of it.
  std::string_view name;
  Gpus gpus;
  const Shape* shape;
};

struct Symbol {
  std::string_view group;
  std::string_view name;
  int value;
  Gpus gpus;
};

/// Sorted by spelling, and then in the spec's order.
std::span<const Form> forms();
std::span<const Symbol> symbols();

std::span<const Form> forms_spelled(std::string_view spelling);

/// The encodings, in the order that the assembler tries them for a mnemonic with no suffix.
inline constexpr std::array all_encodings = {Encoding::e32, Encoding::e64, Encoding::sdwa,
                                             Encoding::dpp};

std::string_view suffix_of(Encoding encoding);
/// Removes a suffix such as `_e64` from the mnemonic and returns it, or "" if there is none.
std::string_view take_suffix(std::string_view& mnemonic);

}  // namespace warpsmith::amdgcn::spec
