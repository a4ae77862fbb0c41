// All that a builder has been told.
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
#include "warpsmith/amdgcn/builder.hpp"

namespace warpsmith::amdgcn {

struct Line {
  enum class Kind : std::uint8_t {
    step,  ///< An instruction, or words that the analysis takes for one.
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

/// Of a function too, which uses only the registers, the labels and the lines.
struct KernelState {
  KernelState(Gpu gpu, Heading heading, Location where);

  bool is_kernel() const { return heading.kind == SymbolKind::kernel; }
  /// Throws in a function, which has no `what`.
  void require_kernel(std::string_view what, Location where) const;

  KernelLabel& label_of(Label label, Location where);
  /// Of `count` typed values in a row.
  Gprs registers_for(HandleId id, int count, Location where) const;
  std::uint32_t argument_bytes() const;
  /// Where the block of hidden arguments starts, or would.
  std::uint32_t hidden_start() const;
  bool sets_up_flat_scratch() const { return gpu == Gpu::gfx90a && scratch_bytes > 0; }
  /// VGPRs and AGPRs share one file, in which the AGPRs start here.
  int accum_offset() const;
  int vector_registers() const;
  /// In one workgroup, as far as the registers allow.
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
  std::vector<Gprs> typed;
  Fields strings;  ///< By name, for the module to hold.

  int workgroup_axes = 1;
  std::optional<Dim3> workgroup_size;
  std::uint32_t lds_bytes = 0;
  std::uint32_t scratch_bytes = 0;
  std::vector<KernelArgument> arguments;
  std::vector<KernelArgument> hidden_arguments;
  Signature signature;
  Fields descriptor_overrides;
  Fields metadata_overrides;
  bool is_open = false;
  std::vector<std::string> symbols;
  std::vector<Line> named_branches;  ///< The symbol that each goes to.
  std::vector<KernelLabel> labels;
  std::vector<Line> lines;
};

/// Data has a line for each run, and a declared symbol at most its `.set`.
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

/// Empty unless it is a known GPU, with any of its features.
std::optional<Gpu> gpu_of_target(std::string_view target);

/// Throws unless the name is as in C.
void require_name(std::string_view name, Location where);
bool is_c_name(std::string_view name);
/// Whether the assembler takes the symbol with no quotes.
bool is_plain_symbol(std::string_view name);
void require_alignment(std::uint32_t alignment, Location where);
void require_one_line(std::string_view text, Location where);

/// Where a hidden argument lies in their block, by its kind without `hidden_`.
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

/// The instruction as the assembler reads it. Throws unless the spec has it.
std::string checked_text(const Call& call, KernelState& kernel);
bool is_accepted(const Call& call, KernelState& kernel);
/// Of a number or of text.
std::string constant_text(const Value& value, Location where);
Line line_of(const Data& data, Location where);

/// With the overrides. A descriptor's fields are without `.amdhsa_`.
Fields descriptor_fields(const KernelState& kernel);
Fields metadata_fields(const KernelState& kernel);
Fields metadata_fields(const ModuleState& module);

/// `s_nop 0`, and how many of it `pads_code` writes.
inline constexpr std::int64_t nop_word = 0xBF80'0000;
inline constexpr std::int64_t padding_words = 256;

std::string module_text(const ModuleState& module);

}  // namespace warpsmith::amdgcn
