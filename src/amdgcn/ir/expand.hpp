// Does what the assembler does before it encodes: includes files, expands macros and loops, takes
// one side of each condition, and evaluates symbols.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "amdgcn/ir/instruction.hpp"
#include "amdgcn/ir/source.hpp"
#include "amdgcn/ir/symbols.hpp"

namespace warpsmith::amdgcn {

struct ExpansionSink {
  /// Gets each label, instruction, heading, descriptor, block of metadata and other directive, in
  /// order, while the symbols are as they are at that line. It may throw an `Error` at any node.
  std::function<void(const Place&)> statement;
  std::function<void(Diagnostic)> report;
  /// Gets each included file before its statements. Its caller is the `.include`.
  std::function<void(std::shared_ptr<const Source>)> include = [](const auto& /*file*/) {
  };
};

/// It goes on after an error, but for one of kind "limit". Says whether it came to the end.
bool expand(std::shared_ptr<const Module> module, Symbols& symbols, const ExpansionSink& sink);

/// One line with no symbols. Throws if it is anything but an instruction.
Instruction read_instruction(std::string_view line);

}  // namespace warpsmith::amdgcn
