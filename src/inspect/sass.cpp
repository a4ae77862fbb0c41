// .text.gemm:
// .L_x_11:
//         //## File ".nv_debug_ptx_txt", line 228
//         /*3590*/              @!P0 BRA `(.L_x_11) ;
#include "inspect/sass.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "warpsmith/support/process.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::inspection {
namespace {

constexpr std::string_view label_prefix = ".L_";

struct SassParts {
  bool is_guarded;
  std::string_view mnemonic;  // With its modifiers.
  std::string_view operands;
};

SassParts parts_of(std::string_view text) {
  remove_prefix(text, "{");  // Before Volta, braces join the instructions that are issued together.
  cut(text, ";");
  text = trim(text);
  const bool is_guarded = text.starts_with('@');
  if (is_guarded) {
    text = trim(cut(text, " "));
  }
  const std::string_view operands = trim(cut(text, " "));
  return {is_guarded, text, operands};
}

std::string opcode_in(std::string_view text) {
  constexpr std::string_view move = "IMAD.MOV";
  const std::string_view mnemonic = parts_of(text).mnemonic;
  return std::string(mnemonic.starts_with(move) ? move : mnemonic.substr(0, mnemonic.find('.')));
}

// ptxas also leaves a loop by a CALL to a label. BSSY and its like name a label but do not go
// there.
std::vector<std::string> destinations_of(const MachineInstruction& instruction) {
  constexpr std::array<std::string_view, 6> branches = {"BRA", "BRX", "BRXU", "JMP", "JMX", "CALL"};
  std::vector<std::string> labels;
  if (!contains(branches, instruction.opcode)) {
    return labels;
  }
  const std::string& text = instruction.text;
  for (std::size_t start = text.find(label_prefix); start != std::string::npos;
       start = text.find(label_prefix, start + 1)) {
    labels.push_back(text.substr(start, text.find_first_of(",)\"", start) - start));
  }
  return labels;
}

// A condition can also be the first operand, as in "BRA.U !UP0, ..." and "BRA.DIV UR4, ...".
bool can_fall_through(const MachineInstruction& instruction) {
  const SassParts parts = parts_of(instruction.text);
  const std::string& opcode = instruction.opcode;
  if (parts.is_guarded || parts.mnemonic.ends_with(".DIV") || parts.mnemonic.ends_with(".CONV")) {
    return true;
  }
  if (opcode == "BRA" || opcode == "JMP" || opcode == "EXIT") {
    return !parts.operands.empty() && !parts.operands.starts_with('`');
  }
  return opcode != "BRX" && opcode != "BRXU" && opcode != "JMX" && opcode != "RET" &&
         parts.mnemonic != "BPT.TRAP";
}

// A kernel ends with a branch to itself and with NOPs, which are there only to be prefetched.
void remove_padding(std::vector<MachineInstruction>& code) {
  while (!code.empty() && code.back().opcode == "NOP") {
    code.pop_back();
  }
  if (code.size() > 1 && code.back().opcode == "BRA") {
    const std::vector<std::string> destinations = destinations_of(code.back());
    if (destinations.size() == 1 && contains(code.back().labels, destinations[0])) {
      code.pop_back();
    }
  }
}

Sass parse_sass(std::string_view listing) {
  Sass sass;
  std::string kernel;
  std::vector<std::string> labels;
  int ptx_line = 0;
  for (const std::string_view untrimmed : split(listing, '\n')) {
    std::string_view line = trim(untrimmed);
    if (line.starts_with("//## File")) {
      ptx_line = parse_number<int>(cut(line, ", line ")).value_or(0);
    } else if (line.starts_with("/*")) {
      const std::string_view text = trim(cut(line, "*/"));
      sass[kernel].push_back(
          {std::string(text), opcode_in(text), std::exchange(labels, {}), {.line = ptx_line}});
    } else if (line.starts_with(".text.") && remove_suffix(line, ":")) {
      kernel = cut(line, ".text.");
      labels.clear();
      ptx_line = 0;
    } else if (remove_suffix(line, ":")) {
      labels.emplace_back(line);
      // A function of ptxas's own, such as a slow division, has no lines.
      ptx_line = line.starts_with(label_prefix) ? ptx_line : 0;
    }
  }
  for (auto& [name, code] : sass) {
    remove_padding(code);
  }
  return sass;
}

}  // namespace

Sass read_sass(const std::string& cubin, const std::string& nvdisasm) {
  const CommandResult result =
      run_command({nvdisasm, "--print-code", "--print-line-info-ptx", "/proc/self/fd/0"}, cubin);
  if (result.status != 0) {
    throw Unavailable(
        fmt::format("{} cannot read the machine code: {}", nvdisasm, trim(result.err)));
  }
  return parse_sass(result.out);
}

Successors successors_in_sass(const std::vector<MachineInstruction>& code) {
  std::map<std::string, std::size_t> labels;
  for (std::size_t i = 0; i < code.size(); ++i) {
    for (const std::string& label : code[i].labels) {
      labels[label] = i;
    }
  }
  Successors successors(code.size());
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (i + 1 < code.size() && can_fall_through(code[i])) {
      successors[i].push_back(i + 1);
    }
    for (const std::string& label : destinations_of(code[i])) {
      if (const auto found = labels.find(label); found != labels.end()) {
        successors[i].push_back(found->second);
      }
    }
  }
  return successors;
}

}  // namespace warpsmith::inspection
