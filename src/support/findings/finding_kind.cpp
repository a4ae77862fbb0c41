#include "warpsmith/support/finding_kind.hpp"

#include <algorithm>
#include <array>
#include <ostream>

namespace warpsmith {
namespace {

constexpr auto kind_table = std::to_array<FindingKindInfo>({
    {FindingKind::call, "call", Category::input,
     "A call does not match the function that it calls."},
    {FindingKind::constant, "constant", Category::input,
     "A constant expression in PTX cannot be evaluated."},
    {FindingKind::control, "control", Category::input,
     "A control-flow call is misplaced, such as `break_if` outside a loop."},
    {FindingKind::declaration, "declaration", Category::input,
     "A declaration is malformed, misplaced or at odds with an earlier one."},
    {FindingKind::descriptor, "descriptor", Category::input,
     "An AMDGCN kernel descriptor is malformed, or does not cover what the code uses."},
    {FindingKind::directive, "directive", Category::input,
     "A directive is unknown, misplaced or malformed."},
    {FindingKind::edit, "edit", Category::input,
     "The PTX editor cannot make the change that was asked for."},
    {FindingKind::encoding, "encoding", Category::input,
     "The file's text encoding is one that the assembler refuses."},
    {FindingKind::expression, "expression", Category::input,
     "An AMDGCN assembler expression cannot be evaluated."},
    {FindingKind::format, "format", Category::input,
     "A `printf` format is invalid, or an fp8 format is not the target's."},
    {FindingKind::hazard, "hazard", Category::input,
     "Two AMDGCN instructions have too few wait states between them."},
    {FindingKind::include, "include", Category::input,
     "An included file is missing or cannot be part of the module."},
    {FindingKind::label, "label", Category::input,
     "A label is unbound, bound twice or out of reach."},
    {FindingKind::launch_bounds, "launch-bounds", Category::input,
     "A kernel's launch directives are out of range or contradict each other."},
    {FindingKind::lift, "lift", Category::input,
     "The builder cannot express something in the file to be lifted."},
    {FindingKind::macro, "macro", Category::input,
     "An AMDGCN macro is defined or used incorrectly."},
    {FindingKind::memory, "memory", Category::input,
     "A module declares more constant, shared or parameter memory than the target has."},
    {FindingKind::metadata, "metadata", Category::input,
     "AMDGCN metadata is missing, malformed or at odds with the descriptor or the code."},
    {FindingKind::mnemonic, "mnemonic", Category::input, "There is no such AMDGCN instruction."},
    {FindingKind::modifier, "modifier", Category::input,
     "An instruction does not take this modifier, or not with its other modifiers."},
    {FindingKind::name, "name", Category::input,
     "A name is undeclared, declared twice or not valid."},
    {FindingKind::opcode, "opcode", Category::input, "There is no such PTX instruction."},
    {FindingKind::operand, "operand", Category::input,
     "An operand has the wrong form, type or value."},
    {FindingKind::preprocessor, "preprocessor", Category::input,
     "The file has C preprocessor lines, which the assembler does not expand."},
    {FindingKind::registers, "registers", Category::input,
     "AMDGCN registers are exhausted, or are not the builder's own."},
    {FindingKind::roundtrip, "roundtrip", Category::input,
     "The emitted text differs from the text that was parsed."},
    {FindingKind::spec, "spec", Category::input, "A file in `spec/` is malformed."},
    {FindingKind::syntax, "syntax", Category::input, "The text cannot be parsed."},
    {FindingKind::target, "target", Category::input,
     "The target is unknown, or lacks a feature that the code uses."},
    {FindingKind::type, "type", Category::input,
     "A value has a type that the operation does not take."},
    {FindingKind::version, "version", Category::input,
     "The module's PTX version lacks a feature that the code uses."},
    {FindingKind::wait, "wait", Category::input,
     "An AMDGCN register or LDS write is used before the `s_waitcnt` that completes it."},
    {FindingKind::layout, "layout", Category::input,
     "A layout, a fragment or a matrix descriptor does not fit the operation or its tile."},
    {FindingKind::lowering, "lowering", Category::input,
     "The target has no way to carry out a tile operation."},
    {FindingKind::struct_, "struct", Category::input,
     "A struct's field is declared or used incorrectly."},
    {FindingKind::tile, "tile", Category::input,
     "A tile's shape, type or memory space does not fit the operation."},
    {FindingKind::argument, "argument", Category::input,
     "An argument of a call or a launch is not valid."},
    {FindingKind::assembler, "assembler", Category::input,
     "The AMDGCN assembler refused the module."},
    {FindingKind::binary, "binary", Category::input,
     "A CUDA program's device code is damaged, or has no PTX."},
    {FindingKind::bundle, "bundle", Category::input, "A bundle is damaged, or has a newer format."},
    {FindingKind::cache, "cache", Category::input, "The module cache on disk cannot be used."},
    {FindingKind::case_, "case", Category::input, "A launch case's `launch.json` is not valid."},
    {FindingKind::jit, "jit", Category::input, "The CUDA driver's compiler refused the module."},
    {FindingKind::json, "json", Category::input, "A JSON value is not what its format requires."},
    {FindingKind::launch, "launch", Category::input,
     "The grid, block, cluster or shared memory does not suit the kernel or the device."},
    {FindingKind::limit, "limit", Category::input,
     "The input exceeds a documented limit, or the host's memory."},
    {FindingKind::load, "load", Category::input, "The HIP runtime refused to load the module."},
    {FindingKind::performance, "performance", Category::input,
     "The kernel runs, but the assembler reports that it loses speed."},
    {FindingKind::ptxas, "ptxas", Category::input, "`ptxas` refused the module."},
    {FindingKind::signature, "signature", Category::input,
     "A signature is not valid, or does not match its kernel."},
    {FindingKind::tensor_map, "tensor-map", Category::input,
     "A tensor map breaks a rule of the hardware."},
    {FindingKind::tuning, "tuning", Category::input, "A tuning file is not valid."},
    {FindingKind::unsupported, "unsupported", Category::input,
     "The device does not implement something that the kernel or the program uses."},
    {FindingKind::barrier, "barrier", Category::fault,
     "A barrier or mbarrier is used with a wrong count, mask or state."},
    {FindingKind::deadlock, "deadlock", Category::fault,
     "No thread can make progress, or a loop exceeds the instruction budget."},
    {FindingKind::in_flight, "in-flight", Category::fault,
     "Memory or a register is accessed while an asynchronous operation may still use it."},
    {FindingKind::misaligned, "misaligned", Category::fault,
     "An address or size is not aligned as the instruction requires."},
    {FindingKind::mismatch, "mismatch", Category::fault,
     "A kernel's output differs from the expected output."},
    {FindingKind::out_of_bounds, "out-of-bounds", Category::fault,
     "An access falls outside its tensor, array, buffer or memory space, or writes an input."},
    {FindingKind::proxy_fence, "proxy-fence", Category::fault,
     "No proxy fence separates an ordinary access from one by TMA or a tensor core."},
    {FindingKind::race, "race", Category::fault,
     "Two accesses to the same memory, at least one a write, are not ordered."},
    {FindingKind::tensor_memory, "tensor-memory", Category::fault,
     "Tensor memory is used outside its allocation, or is allocated or freed against the rules."},
    {FindingKind::trap, "trap", Category::fault,
     "The kernel executed a trap, or an assertion in it failed."},
    {FindingKind::uninitialized, "uninitialized", Category::fault,
     "The kernel uses a value that nothing has written, or leaves an output unwritten."},
    {FindingKind::use_after_free, "use-after-free", Category::fault,
     "Memory is accessed or freed after it was freed."},
    {FindingKind::unavailable, "unavailable", Category::unavailable,
     "A driver, a GPU, a tool, memory or a named file is not available."},
    {FindingKind::unchecked, "unchecked", Category::unavailable,
     "`sanitize` checked no kernel, because none ran or none matched `--kernel`."},
    {FindingKind::usage, "usage", Category::unavailable,
     "A command-line option or an environment variable is not valid."},
    {FindingKind::cuda, "cuda", Category::device, "A call to the CUDA driver or to cuBLAS failed."},
    {FindingKind::hip, "hip", Category::device, "A call to the HIP runtime failed."},
});

constexpr bool has_a_row_for_each_kind() {
  for (std::size_t row = 0; row < kind_table.size(); ++row) {
    if (kind_table[row].kind != static_cast<FindingKind>(row)) {
      return false;
    }
  }
  return kind_table.back().kind == FindingKind::hip;
}

static_assert(has_a_row_for_each_kind(), "the rows must be in the order of the constants");

}  // namespace

std::span<const FindingKindInfo> finding_kinds() {
  return kind_table;
}

const FindingKindInfo& info_of(FindingKind kind) {
  return kind_table.at(static_cast<std::size_t>(kind));
}

std::optional<FindingKind> finding_kind_named(std::string_view name) {
  const auto row = std::ranges::find(kind_table, name, &FindingKindInfo::name);
  return row == kind_table.end() ? std::nullopt : std::optional(row->kind);
}

std::string_view to_string(FindingKind kind) {
  return info_of(kind).name;
}

std::string_view to_string(Category category) {
  constexpr std::array<std::string_view, 4> names = {"input", "fault", "unavailable", "device"};
  return names.at(static_cast<std::size_t>(category));
}

std::ostream& operator<<(std::ostream& stream, FindingKind kind) {
  return stream << to_string(kind);
}

bool operator==(FindingKind kind, std::string_view name) {
  return to_string(kind) == name;
}

}  // namespace warpsmith
