// The state behind `Builder` and `ModuleBuilder`.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "amdgcn/builder/allocator.hpp"
#include "amdgcn/checker/match.hpp"
#include "support/shared_names.hpp"
#include "warpsmith/amdgcn/builder.hpp"

namespace warpsmith::amdgcn {

struct Line {
  enum class Kind : std::uint8_t {
    step,  ///< An instruction, or data words that the analysis treats as one.
    label,
    directive,
  };

  std::string text;
  Location where;
  Kind kind = Kind::step;
};

/// Keys in their order, each with its value as text.
using Fields = std::vector<std::pair<std::string, std::string>>;

/// Adds the key, or replaces its value.
void set_field(Fields& fields, std::string_view key, std::string_view value);

enum class SymbolKind : std::uint8_t { kernel, function, data, declared };

/// A symbol, and all of its placement.
struct Heading {
  Heading(SymbolKind kind, std::string_view name, const Placement& placement);

  SymbolKind kind;
  std::string name;
  std::string section;
  std::uint32_t alignment;
  Linkage linkage;
  Visibility visibility;
};

struct KernelArgument {
  std::string name;
  std::uint32_t offset;
  std::uint32_t size;
  std::string value_kind;
  std::string more;
};

struct KernelLabel {
  std::string name;
  Location where;
  bool is_bound = false;
  bool is_used = false;
};

/// The counter of a `for_` with uniform bounds. The loop counts in SGPRs, and its body gets a copy
/// in VGPRs, which any vector instruction accepts. If the body writes the copy, the loop counts in
/// that instead.
struct Counter {
  Gprs shared;
  Gprs per_lane;
  bool is_read = false;
  bool is_written = false;
  bool is_used_as_uniform = false;  ///< If so, expressions read `shared` in place of the copy.
};

/// A loop, or one side of an `if_` on a lane mask, whose body is being built.
struct Region {
  enum class Kind : std::uint8_t { loop, masked_side };

  Kind kind;
  Label end;           ///< Where to go once no lane is active.
  std::uint32_t mark;  ///< The allocator's mark when the region began.
  /// The lanes that are active again after the region. A loop that all lanes leave together has
  /// none.
  std::optional<Gprs> saved_exec = {};
  bool has_break = false;  ///< Whether lanes leave a loop from within this masked side.
  /// Where the loop sets a uniform value that was declared outside it.
  std::optional<Location> uniform_write = {};
  std::optional<Counter> counter = {};
};

/// The state of a kernel or a function. A function uses only the registers, labels and lines.
struct KernelState {
  KernelState(Gpu gpu, Heading heading, Location where);

  bool is_kernel() const { return heading.kind == SymbolKind::kernel; }
  /// Throws if this is a function, since only a kernel has `what`.
  void require_kernel(std::string_view what, Location where) const;

  KernelLabel& label_of(Label label, Location where);
  /// The registers of `count` consecutive typed values.
  Gprs registers_for(HandleId id, int count, Location where) const;
  std::uint32_t argument_bytes() const;
  /// The offset of the hidden arguments, whether or not the kernel has any.
  std::uint32_t hidden_start() const;
  bool sets_up_flat_scratch() const { return is_before_cdna3(gpu) && scratch_bytes > 0; }
  /// The highest axis whose thread id the hardware must provide.
  int thread_axis() const;
  /// From gfx90a on, VGPRs and AGPRs share one file, in which the AGPRs start here.
  int accum_offset() const;
  int vector_registers() const;
  /// The largest workgroup that the kernel's register use allows.
  std::uint64_t most_threads() const;

  Gpu gpu;
  Heading heading;
  Location where;
  std::string label_prefix;
  std::uint32_t owner;
  Allocator allocator;
  Gprs argument_pointer;
  std::array<Gprs, 3> workgroup_ids;
  Gprs thread_ids;
  bool has_inputs = false;
  bool uses_thread_ids = false;
  bool is_strict = true;
  std::vector<Gprs> typed;
  Fields strings;  ///< Strings that the module must define, by name.

  int workgroup_axes = 1;
  std::optional<Dim3> workgroup_size;
  std::uint32_t lds_bytes = 0;
  SharedNames lds_names;
  std::uint32_t scratch_bytes = 0;
  std::vector<KernelArgument> arguments;
  std::vector<KernelArgument> hidden_arguments;
  Signature signature;
  Fields descriptor_overrides;
  Fields metadata_overrides;
  bool is_open = false;
  std::vector<std::string> symbols;
  std::vector<Line> named_branches;  ///< The target symbol of each branch to a name.
  std::vector<KernelLabel> labels;
  std::vector<Region> regions;  ///< Outermost first.
  std::vector<Line> lines;
};

/// Data has one line for each `Data` item. A declared symbol has at most its `.set` line.
struct DataState {
  Heading heading;
  std::vector<Line> lines;
};

using Item = std::variant<KernelState, DataState>;

struct ModuleState {
  Gpu gpu;
  std::string target;
  ModuleOptions options;
  std::vector<Item> items = {};
  std::set<std::string, std::less<>> symbols = {};
  Fields metadata_overrides = {};
};

/// Empty unless `target` is a known GPU, optionally followed by features.
std::optional<Gpu> gpu_of_target(std::string_view target);

/// Throws unless the name is a C identifier.
void require_name(std::string_view name, Location where);
bool is_c_name(std::string_view name);
/// Whether the assembler takes the symbol with no quotes.
bool is_plain_symbol(std::string_view name);
void require_alignment(std::uint32_t alignment, Location where);
void require_one_line(std::string_view text, Location where);

/// A hidden argument's place among the hidden arguments. `kind` has no `hidden_` prefix.
struct HiddenArgument {
  std::string_view kind;
  std::uint32_t offset;
  std::uint32_t size;
};

std::optional<HiddenArgument> hidden_argument_named(std::string_view kind);
/// The offset that an argument gets if it is given none.
std::uint32_t next_argument_offset(const KernelState& kernel, std::uint32_t size);
/// Whether the descriptor's field decides which register has which input.
bool moves_inputs(std::string_view field);

/// Emits the code that computes `value` into `target`. For a predicate that is a lane mask, and for
/// a number it is VGPRs. If the value is uniform, it may also be `scc` or SGPRs.
void lower_into(Builder& k, KernelState& kernel, Gprs target, const Expr& value, Location where);

/// The instruction's assembly text. Throws unless the spec accepts the instruction.
std::string checked_text(const Call& call, KernelState& kernel);
bool is_accepted(const Call& call, KernelState& kernel);
/// The assembly text of a value that is a number or text.
std::string constant_text(const Value& value, Location where);
Line line_of(const Data& data, Location where);

/// These apply the user's overrides. Descriptor fields are named without `.amdhsa_`.
Fields descriptor_fields(const KernelState& kernel);
Fields metadata_fields(const KernelState& kernel);
Fields metadata_fields(const ModuleState& module);

/// The encoding of `s_nop 0`, and the number of them that `pads_code` writes.
inline constexpr std::int64_t nop_word = 0xBF80'0000;
inline constexpr std::int64_t padding_words = 256;

std::string module_text(const ModuleState& module);

}  // namespace warpsmith::amdgcn
