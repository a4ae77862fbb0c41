// The kinds of problem that Warpsmith reports. docs/findings.md lists them with their meanings.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string_view>

namespace warpsmith {

/// A kind's name is its enumerator with hyphens for underscores, as in "out-of-bounds". The names
/// are stable across releases.
enum class FindingKind : std::uint8_t {
  // Assembly text, and the builder calls that write it.
  call,
  constant,
  control,
  declaration,
  descriptor,
  directive,
  edit,
  encoding,
  expression,
  format,
  hazard,
  include,
  label,
  launch_bounds,
  lift,
  macro,
  memory,
  metadata,
  mnemonic,
  modifier,
  name,
  opcode,
  operand,
  preprocessor,
  registers,
  roundtrip,
  spec,
  syntax,
  target,
  type,
  version,
  wait,

  // The tile layer.
  layout,
  lowering,
  struct_,
  tile,

  // Loading and launching.
  argument,
  assembler,
  binary,
  bundle,
  cache,
  case_,
  jit,
  json,
  launch,
  limit,
  load,
  performance,
  ptxas,
  signature,
  tensor_map,
  tuning,
  unsupported,

  // What a kernel does wrong when it runs.
  barrier,
  deadlock,
  in_flight,
  misaligned,
  mismatch,
  out_of_bounds,
  proxy_fence,
  race,
  tensor_memory,
  trap,
  uninitialized,
  use_after_free,

  // The machine, and how the program was started.
  unavailable,
  unchecked,
  usage,

  // GPU drivers.
  cuda,
  hip,
};

/// Who has to act on an error. It determines the exit status, the C status and the Python
/// exception.
enum class Category : std::uint8_t {
  input,        ///< The caller: a file, a builder call or an argument is wrong.
  fault,        ///< The kernel's author: the kernel misbehaved when it ran.
  unavailable,  ///< Whoever set up the machine or started the program.
  device,       ///< Unknown: the GPU's driver reported a failure.
};

struct FindingKindInfo {
  FindingKind kind;
  std::string_view name;
  Category category;
  std::string_view meaning;  ///< One sentence, in Markdown.
};

/// The whole table, in the order of the enumerators.
std::span<const FindingKindInfo> finding_kinds();
const FindingKindInfo& info_of(FindingKind kind);
std::optional<FindingKind> finding_kind_named(std::string_view name);

std::string_view to_string(FindingKind kind);
std::string_view to_string(Category category);
std::ostream& operator<<(std::ostream& stream, FindingKind kind);

/// A kind can be compared with its name: `diagnostic.kind == "race"`.
bool operator==(FindingKind kind, std::string_view name);

}  // namespace warpsmith
