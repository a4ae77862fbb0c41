// What the assembler makes of a kernel, found with no GPU, as `warpsmith inspect` reports it.
//
//   const Inspection inspection = inspect(plan.build());
//   std::puts(to_string(inspection).c_str());
//   const bool is_clean = inspection.kernels[0].warnings.empty();
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith {

struct InspectOptions {
  std::string target = {};      ///< By default, the bundle's target, or else the text's own.
  std::string ptxas = "ptxas";  ///< A path, or a name on the PATH.
  /// Whether to run `nvdisasm`, which takes most of the time. Without it, a PTX kernel's report has
  /// no code and no loops.
  bool disassemble = true;

  // For the occupancy, these replace what a signature, a launch case or the kernel says.
  std::optional<std::uint32_t> threads = {};
  std::optional<std::uint32_t> shared_bytes = {};  ///< Dynamic shared memory.
};

/// A line of PTX or AMDGCN.
struct AssemblyLine {
  std::string file = {};
  int line = 0;             ///< 0 if it is not known.
  std::string origin = {};  ///< "gemm.cpp:42", from the `.loc` before it, if there is one.
};

struct MachineInstruction {
  std::string text;
  std::string opcode;  ///< Without modifiers, except that "IMAD.MOV", a move, is not an "IMAD".
  std::vector<std::string> labels = {};
  AssemblyLine source = {};
};

struct OpcodeCount {
  std::string opcode;
  std::size_t count = 0;
};

/// A loop of the machine code. Its counts include the loops inside it, once each.
struct MachineLoop {
  int depth = 1;  ///< 1 for an outermost loop.
  /// The indices of its first and last instruction in `KernelReport::code`.
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t instructions = 0;  ///< Those of the loop from `first` to `last`.
  /// Its other instructions, which the assembler expects to run rarely and so placed after it.
  std::size_t out_of_line = 0;
  std::size_t shortest_iteration = 0;  ///< The fewest instructions that one iteration can run.
  std::vector<OpcodeCount> mix = {};   ///< Of `instructions`, the most frequent first.
  AssemblyLine source = {};            ///< Of the branch that repeats it.
};

/// How many of a kernel's blocks one multiprocessor can hold.
struct Occupancy {
  std::uint32_t threads = 0;  ///< In each block.
  /// Whether nothing gave the block's size, so that `threads` is only a typical one.
  bool is_assumed = false;
  std::uint32_t blocks = 0;  ///< 0 if the kernel cannot be launched with such blocks.
  std::uint32_t warps = 0;
  std::uint32_t most_warps = 0;  ///< What the multiprocessor can hold of any kernel.
  /// Each resource that has no room for another block: "registers", "scalar registers",
  /// "shared memory", "barriers", "threads" or "blocks".
  std::vector<std::string> limited_by = {};
};

struct AssemblerWarning {
  std::string code;  ///< Such as "C7515", or "spill". Some messages of ptxas have none.
  std::string message;
  std::string cure;  ///< Empty if Warpsmith does not know the message.
  /// Where ptxas gives no line, this is the likeliest cause that the text shows.
  AssemblyLine source = {};
  std::string source_text = {};
};

struct AmdRegisters {
  std::uint32_t vgprs = 0;
  std::uint32_t agprs = 0;
  std::uint32_t sgprs = 0;
  std::uint32_t spilled_vgprs = 0;
  std::uint32_t spilled_sgprs = 0;
};

/// On AMD, shared memory is the LDS, and the stack is scratch memory.
struct KernelReport {
  std::string name;
  AssemblyLine source = {};
  std::string target = {};
  std::string assembler = {};  ///< Such as "ptxas 13.0". AMDGCN needs none.
  std::string variant = {};    ///< In a bundle of variants, the name of its variant.
  std::size_t launch = 0;      ///< In a program of several launches, counted from 1.

  std::uint32_t registers = 0;  ///< For each thread. On AMD, the VGPRs and AGPRs together.
  std::optional<AmdRegisters> amd = {};
  /// The bytes of the spill instructions of PTX, with those of the functions that it calls.
  std::uint32_t spill_store_bytes = 0;
  std::uint32_t spill_load_bytes = 0;
  std::uint32_t stack_bytes = 0;  ///< For each thread.
  std::uint32_t static_shared_bytes = 0;
  std::optional<std::uint32_t> dynamic_shared_bytes = {};  ///< Empty if nothing gives it.
  std::optional<std::uint32_t> barriers = {};              ///< Empty if the log does not say.
  Occupancy occupancy = {};

  std::vector<MachineInstruction> code = {};
  std::vector<MachineLoop> loops = {};  ///< Each is followed by those inside it.
  std::vector<AssemblerWarning> warnings = {};
};

struct Inspection {
  std::vector<KernelReport> kernels;  ///< In the order of the launches, and then of the text.
  std::vector<std::string> notes;     ///< What the reports lack, and why.
};

/// Each throws `Unavailable` for PTX if there is no ptxas, and an `Error` if the assembler refuses
/// the text. `name` is the text's file name.
Inspection inspect(const std::string& text, const InspectOptions& options = {},
                   const std::string& name = "");
Inspection inspect(const Program& program, const InspectOptions& options = {});
Inspection inspect(const Bundle& bundle, const InspectOptions& options = {});
/// Takes the folder or its launch.json, and reports the kernel that it launches.
Inspection inspect_launch_case(const std::filesystem::path& path,
                               const InspectOptions& options = {});

enum class WithCode : std::uint8_t { no, yes };

std::string to_string(const Inspection& inspection, WithCode with_code = WithCode::no);
/// docs/inspect.md gives the format.
std::string to_json(const Inspection& inspection, WithCode with_code = WithCode::no);

}  // namespace warpsmith
