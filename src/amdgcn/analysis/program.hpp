// A file after expansion: its code in order, and what it declares about its kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "amdgcn/checker/match.hpp"
#include "amdgcn/ir/source.hpp"
#include "amdgcn/ir/symbols.hpp"
#include "warpsmith/amdgcn/check.hpp"

namespace warpsmith::amdgcn {

using Report = std::function<void(Diagnostic)>;

/// Where findings go, by what the assembler makes of them.
struct Reports {
  /// What the assembler rejects, or what leaves a module that cannot be loaded.
  Report refused;
  /// What assembles and loads, but is wrong or doubtful.
  Report accepted;
};

inline void ignore_finding(const Diagnostic& /*finding*/) {}
void throw_if_error(Diagnostic finding);

struct Step {
  /// "'v_add_f32' at k.s:12".
  std::string describe() const;

  Place place;
  Instruction instruction;
  Match match;  ///< Empty, with no name or accesses, for data or an invalid instruction.
  std::vector<std::size_t> successors = {};
  std::vector<std::size_t> predecessors = {};
  std::optional<Location> origin = {};  ///< The C++ line that built it, for `describe`.
};

struct Descriptor {
  struct Field {
    Place place;
    std::optional<std::int64_t> value;  ///< Empty if only the linker knows it.
  };

  /// `field` has no `.amdhsa_` prefix.
  std::optional<std::int64_t> value_of(std::string_view field) const;

  std::string kernel;
  Place place;
  std::map<std::string, Field, std::less<>> fields = {};
};

/// A directive, a label, or a heading of a disassembly, which has no name.
struct Directive {
  Place place;
  std::string name;  ///< In lower case for a directive.
  std::size_t step;  ///< The index of the next step, or of the step that its own data makes.
  /// The value of each argument at that line. It is empty if the argument is not yet a known
  /// number.
  std::vector<std::optional<std::int64_t>> values = {};
  /// `Symbols::spelling_of` for the arguments with no value.
  std::vector<std::string> spellings = {};

  bool is_label() const { return place.node.kind() == Kind::label; }
};

struct Program {
  Gpu gpu = Gpu::gfx942;
  std::vector<Step> steps;
  std::map<std::string, std::size_t, std::less<>> labels;  ///< The step that each label precedes.
  std::vector<Descriptor> descriptors;
  std::map<std::string, std::size_t, std::less<>> descriptor_of_kernel;  ///< Its index.
  std::vector<Place> metadata;
  std::vector<Directive> directives;  ///< In order. Includes blocks other than the metadata.
  Symbols symbols;                    ///< Their values at the end of the file.
  std::vector<std::shared_ptr<const Source>> included;  ///< One entry per inclusion, in order.
};

/// Checks everything except waits and wait states. Returns nothing if the file could not be read to
/// its end, or is not for a known GPU.
std::optional<Program> read_program(Module module, const CheckOptions& options,
                                    const Reports& reports);

/// "gfx942:xnack-" from "amdgcn-amd-amdhsa--gfx942:xnack-". Empty if the triple names no GPU.
std::string_view target_in_triple(std::string_view triple);

/// Whether the instruction's last operand is a branch target, and whether execution can continue
/// with the next instruction.
bool names_a_label(std::string_view mnemonic);
bool falls_through(std::string_view mnemonic);

/// Fills in the successors and predecessors.
void link_branches(Program& program, const Reports& reports);

/// The steps that execution can reach from `starts`, in order.
std::vector<std::size_t> steps_from(const Program& program, std::vector<std::size_t> starts);

inline std::uint32_t lds_bytes_of(Gpu gpu) {
  return target_of(gpu).limits().block_shared_bytes;
}

/// The hardware allocates vector registers in blocks.
inline std::int64_t allocated_vgprs(std::int64_t next_free_vgpr, Gpu gpu) {
  const std::int64_t block = gpu == Gpu::gfx908 ? 4 : 8;
  return (next_free_vgpr + block - 1) / block * block;
}

/// Returns what is wrong with a descriptor field, or "" if it is valid. `name` has no `.amdhsa_`
/// prefix.
std::string fault_of_field(std::string_view name, std::optional<std::int64_t> value, Gpu gpu);

void check_descriptors(const Program& program, const Reports& reports);
void check_metadata(const Program& program, const Reports& reports);

inline Diagnostic as_warning(Diagnostic diagnostic) {
  diagnostic.severity = Severity::warning;
  return diagnostic;
}

}  // namespace warpsmith::amdgcn
