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

namespace warpsmith::amdgcn {

using Report = std::function<void(Diagnostic)>;

struct Step {
  /// "'v_add_f32' at k.s:12".
  std::string describe() const;

  Place place;
  Instruction instruction;
  Match match;  ///< It has no name and touches nothing if the instruction is faulty, or is data.
  std::vector<std::size_t> successors = {};
  std::vector<std::size_t> predecessors = {};
  std::optional<Location> origin = {};  ///< The C++ that built it, which `describe` then names.
};

struct Descriptor {
  struct Field {
    Place place;
    std::optional<std::int64_t> value;  ///< Empty if only the linker knows it.
  };

  /// Without `.amdhsa_`.
  std::optional<std::int64_t> value_of(std::string_view field) const;

  std::string kernel;
  Place place;
  std::map<std::string, Field, std::less<>> fields = {};
};

/// A directive, a label, or with no name, a heading of a disassembly.
struct Directive {
  Place place;
  std::string name;  ///< A directive's is in lower case.
  std::size_t step;  ///< The next one, or the one that its own words make.
  /// Of each argument, as the symbols were at that line. Empty for one that is no number by then.
  std::vector<std::optional<std::int64_t>> values = {};
  std::vector<std::string> spellings = {};  ///< Of the others, by `Symbols::spelling_of`.

  bool is_label() const { return place.node.kind() == Kind::label; }
};

struct Program {
  Gpu gpu = Gpu::gfx942;
  std::vector<Step> steps;
  std::map<std::string, std::size_t, std::less<>> labels;  ///< The step that each stands before.
  std::vector<Descriptor> descriptors;
  std::vector<Place> metadata;
  std::vector<Directive> directives;  ///< In order. So is a block other than the metadata.
  Symbols symbols;                    ///< As they are at the end.
  std::vector<std::shared_ptr<const Source>> included;  ///< Each time that a file was, in order.
};

/// Reports what the assembler would refuse. Empty if the file could not be read to its end, or is
/// for no known GPU.
std::optional<Program> read_program(Module module, const std::string& target, const Report& report);

/// "gfx942:xnack-" from "amdgcn-amd-amdhsa--gfx942:xnack-". Empty if the triple names no GPU.
std::string_view target_in_triple(std::string_view triple);

/// Whether its last operand is a place to branch to, and whether the next instruction may follow
/// it.
bool names_a_label(std::string_view mnemonic);
bool falls_through(std::string_view mnemonic);

/// Fills in the successors and predecessors.
void link_branches(Program& program, const Report& report);

/// What must come before a step. The later ones of a list take the earlier ones as cured.
struct Lack {
  std::size_t step;
  FindingKind kind;
  std::string problem;
  std::vector<std::string> cure;  ///< Instructions.
};

/// The problem, and then the cure.
std::string to_string(const Lack& lack);

/// Each list is in the order of the steps.
std::vector<Lack> find_missing_waits(const Program& program);
std::vector<Lack> find_missing_states(const Program& program);

inline std::uint32_t lds_bytes_of(Gpu gpu) {
  return target_of(gpu).limits().block_shared_bytes;
}

/// Empty if the descriptor's field is sound. It is named without `.amdhsa_`.
std::string fault_of_field(std::string_view name, std::optional<std::int64_t> value, Gpu gpu);

void check_descriptors(const Program& program, const Report& report);
void check_metadata(const Program& program, const Report& report);

inline Diagnostic as_warning(Diagnostic diagnostic) {
  diagnostic.severity = Severity::warning;
  return diagnostic;
}

}  // namespace warpsmith::amdgcn
